/** Cameras that speak RTSP. */
@NullMarked
package dev.saccade.ingest.source.rtsp;

import org.jspecify.annotations.NullMarked;
