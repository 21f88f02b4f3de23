/** Saccade's topics, the records on them, and how to reach the cluster. {@code docs/topics.md} is the same for other languages. */
@NullMarked
package dev.saccade.protocol;

import org.jspecify.annotations.NullMarked;
