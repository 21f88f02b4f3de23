/** The commands that run ingest, the processor and the sink, apart or together. */
@NullMarked
package dev.saccade.cli.service;

import org.jspecify.annotations.NullMarked;
