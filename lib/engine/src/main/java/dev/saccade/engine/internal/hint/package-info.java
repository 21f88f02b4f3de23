/**
 * People's corrections: finding the object that was clicked, and following it from frame to frame. Colours are 8-bit Lab,
 * and a difference of colour is given in <em>levels</em>, which are the steps of those bytes.
 */
@NullMarked
package dev.saccade.engine.internal.hint;

import org.jspecify.annotations.NullMarked;
