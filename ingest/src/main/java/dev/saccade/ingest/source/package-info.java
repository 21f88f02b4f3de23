/**
 * Frames from files, cameras, web servers and robots. Nothing here needs Kafka, so a source can be read in a plain
 * loop. This package holds what all kinds of source share, and each kind has a package below it.
 */
@NullMarked
package dev.saccade.ingest.source;

import org.jspecify.annotations.NullMarked;
