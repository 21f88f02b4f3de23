/** The inner loops that gain from SIMD, each as plain Java and on the Vector API, with bit-identical results. */
@NullMarked
package dev.saccade.engine.internal.kernel;

import org.jspecify.annotations.NullMarked;
