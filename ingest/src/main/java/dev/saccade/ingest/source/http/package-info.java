/** Downloads, snapshot addresses, MJPEG and HLS over HTTP. */
@NullMarked
package dev.saccade.ingest.source.http;

import org.jspecify.annotations.NullMarked;
