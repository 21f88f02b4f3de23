/** What a camera is believed to show, cell by cell: how it is carried, fused with evidence, polished and drawn. */
@NullMarked
package dev.saccade.engine.belief;

import org.jspecify.annotations.NullMarked;
