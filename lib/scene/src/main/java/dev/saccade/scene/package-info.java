/** A generated street with exact labels: the built-in drive, and the tests' ground truth. */
@NullMarked
package dev.saccade.scene;

import org.jspecify.annotations.NullMarked;
