/** Sources of frames, and their way to the frames topic. */
@NullMarked
package dev.saccade.ingest;

import org.jspecify.annotations.NullMarked;
