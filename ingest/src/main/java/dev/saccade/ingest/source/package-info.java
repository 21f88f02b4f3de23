/**
 * Frames from files, cameras, web servers and robots. Nothing here needs Kafka, so a source can be read in a plain
 * loop.
 */
@NullMarked
package dev.saccade.ingest.source;

import org.jspecify.annotations.NullMarked;
