/** Pixels inside the engine: scaling, cropping and colour conversion, with no file formats. */
@NullMarked
package dev.saccade.engine.internal.image;

import org.jspecify.annotations.NullMarked;
