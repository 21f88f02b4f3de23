/** Downloads models from the Hugging Face hub, and writes their cards. */
@NullMarked
package dev.saccade.hub;

import org.jspecify.annotations.NullMarked;
