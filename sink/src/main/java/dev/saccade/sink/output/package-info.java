/** Results to files and to ROS. Nothing here needs Kafka, so an output can be written in a plain loop. */
@NullMarked
package dev.saccade.sink.output;

import org.jspecify.annotations.NullMarked;
