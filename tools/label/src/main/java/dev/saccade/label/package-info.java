/** {@code saccade label}: a tree of unrelated photographs to a tree of masks, with exports for annotation tools. */
@NullMarked
package dev.saccade.label;

import org.jspecify.annotations.NullMarked;
