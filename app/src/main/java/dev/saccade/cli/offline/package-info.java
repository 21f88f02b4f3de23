/** The commands that need no broker: evaluation, refinement and model inspection. */
@NullMarked
package dev.saccade.cli.offline;

import org.jspecify.annotations.NullMarked;
