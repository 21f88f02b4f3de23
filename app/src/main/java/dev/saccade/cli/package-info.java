/** The commands, and the wiring of the services behind them. */
@NullMarked
package dev.saccade.cli;

import org.jspecify.annotations.NullMarked;
