/** HEIC and AVIF photographs. Like the video package, this one needs FFmpeg. */
@NullMarked
package dev.saccade.media.heif;

import org.jspecify.annotations.NullMarked;
