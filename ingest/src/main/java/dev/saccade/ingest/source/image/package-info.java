/** Image files, folders of them, and files that hold several pictures. */
@NullMarked
package dev.saccade.ingest.source.image;

import org.jspecify.annotations.NullMarked;
