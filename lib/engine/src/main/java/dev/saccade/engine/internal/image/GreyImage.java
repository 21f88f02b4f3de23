package dev.saccade.engine.internal.image;

import dev.saccade.engine.image.Size;

/** An image of one byte a pixel, row by row. */
public record GreyImage(Size size, byte[] pixels) {}
