/** Image files to pixels before the core, and labels to PNG files after it. The core does not use this package. */
@NullMarked
package dev.saccade.engine.internal.codec;

import org.jspecify.annotations.NullMarked;
