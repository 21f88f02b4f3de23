/** Options that several commands share, and how their values are read. */
@NullMarked
package dev.saccade.cli.options;

import org.jspecify.annotations.NullMarked;
