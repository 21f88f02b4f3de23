/** Where the network looks, how much of it the budget affords, and how its answers come back. */
@NullMarked
package dev.saccade.engine.probe;

import org.jspecify.annotations.NullMarked;
