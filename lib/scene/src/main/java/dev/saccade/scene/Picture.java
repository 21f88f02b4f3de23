package dev.saccade.scene;

/**
 * One rendered frame. Both arrays are row by row and belong to the caller.
 *
 * @param bgr three bytes a pixel
 * @param labels the {@link Kind#id()} of what each pixel shows
 */
public record Picture(int width, int height, byte[] bgr, byte[] labels) {}
