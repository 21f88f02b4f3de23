/** How a command runs and ends: progress, signals, exit codes and temporary files. */
@NullMarked
package dev.saccade.cli.lifecycle;

import org.jspecify.annotations.NullMarked;
