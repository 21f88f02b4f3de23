/** The cameras file: reading it, filling in its secrets, and following its edits. */
@NullMarked
package dev.saccade.cli.site;

import org.jspecify.annotations.NullMarked;
