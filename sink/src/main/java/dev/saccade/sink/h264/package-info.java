/** A small H.264 encoder for the overlay videos. Section and table numbers are those of ITU-T H.264. */
@NullMarked
package dev.saccade.sink.h264;

import org.jspecify.annotations.NullMarked;
