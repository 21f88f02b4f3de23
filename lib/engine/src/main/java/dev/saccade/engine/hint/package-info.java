/** A person's corrections: points with a class, which follow the motion and overrule the network. */
@NullMarked
package dev.saccade.engine.hint;

import org.jspecify.annotations.NullMarked;
