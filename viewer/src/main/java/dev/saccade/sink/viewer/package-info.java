/** The web page that shows the cameras, and takes a person's hints. */
@NullMarked
package dev.saccade.sink.viewer;

import org.jspecify.annotations.NullMarked;
