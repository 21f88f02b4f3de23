/** Reading a video with FFmpeg, from a file, a device or another package's bytes, as packets or as decoded frames. */
@NullMarked
package dev.saccade.ingest.source.video;

import org.jspecify.annotations.NullMarked;
