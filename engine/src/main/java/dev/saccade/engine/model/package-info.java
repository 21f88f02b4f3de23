/** Model cards, and ONNX networks behind one interface. */
@NullMarked
package dev.saccade.engine.model;

import org.jspecify.annotations.NullMarked;
