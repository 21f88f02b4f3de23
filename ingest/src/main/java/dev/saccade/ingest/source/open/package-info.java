/** Chooses the kind of source for a name, and opens it. This is the one package that knows every kind. */
@NullMarked
package dev.saccade.ingest.source.open;

import org.jspecify.annotations.NullMarked;
