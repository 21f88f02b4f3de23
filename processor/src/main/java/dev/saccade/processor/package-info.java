/** The Kafka Streams application: a thin adapter between the topics and the engine. */
@NullMarked
package dev.saccade.processor;

import org.jspecify.annotations.NullMarked;
