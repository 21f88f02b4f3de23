/** A service's Prometheus metrics, and its health and readiness endpoints. */
@NullMarked
package dev.saccade.cli.metrics;

import org.jspecify.annotations.NullMarked;
