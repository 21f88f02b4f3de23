/** Frames in and masks out, on the parts of OpenCV that load on a server with no display libraries. */
@NullMarked
package dev.saccade.engine.image;

import org.jspecify.annotations.NullMarked;
