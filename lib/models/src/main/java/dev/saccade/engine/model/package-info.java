/** The source of unaries: the {@link dev.saccade.engine.model.Network} interface, its ONNX form, and model cards. */
@NullMarked
package dev.saccade.engine.model;

import org.jspecify.annotations.NullMarked;
