/** The embedded Kafka broker, and the command that runs it alone. */
@NullMarked
package dev.saccade.cli.broker;

import org.jspecify.annotations.NullMarked;
