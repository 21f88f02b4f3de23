/**
 * Detail: what probes finer than the working size have seen, in sparse tiles over the coarse belief, and the mask that
 * is drawn from all scales together.
 */
@NullMarked
package dev.saccade.engine.internal.detail;

import org.jspecify.annotations.NullMarked;
