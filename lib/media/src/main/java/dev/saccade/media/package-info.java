/** Image files to pixels and back, with OpenCV, and the rule that reduces 16-bit images to 8 bits. */
@NullMarked
package dev.saccade.media;

import org.jspecify.annotations.NullMarked;
