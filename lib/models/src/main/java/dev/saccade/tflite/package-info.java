/** Converts TFLite segmentation models to ONNX. {@link dev.saccade.tflite.TfliteImport} is the entry point. */
@NullMarked
package dev.saccade.tflite;

import org.jspecify.annotations.NullMarked;
