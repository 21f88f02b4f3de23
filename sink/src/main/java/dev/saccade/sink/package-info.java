/** From the output topics to files. */
@NullMarked
package dev.saccade.sink;

import org.jspecify.annotations.NullMarked;
