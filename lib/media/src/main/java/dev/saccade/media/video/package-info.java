/**
 * H.264 and H.265 packets, their decoding, and the scaling of decoded pictures. The dependency on FFmpeg is optional:
 * declare it to use this package.
 */
@NullMarked
package dev.saccade.media.video;

import org.jspecify.annotations.NullMarked;
