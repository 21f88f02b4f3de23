/** Not part of the API: anything under this package may change in any release. */
@NullMarked
package dev.saccade.engine.internal;

import org.jspecify.annotations.NullMarked;
