/** Code shared by the users of FFmpeg. The dependency on FFmpeg is optional: declare it to use this package. */
@NullMarked
package dev.saccade.media.video;

import org.jspecify.annotations.NullMarked;
