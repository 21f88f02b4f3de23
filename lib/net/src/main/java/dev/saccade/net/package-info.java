/**
 * What connections to cameras and robots share: addresses that hold secrets, trusted certificates, and error messages.
 */
@NullMarked
package dev.saccade.net;

import org.jspecify.annotations.NullMarked;
