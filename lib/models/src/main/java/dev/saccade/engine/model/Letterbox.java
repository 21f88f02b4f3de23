package dev.saccade.engine.model;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * How a model of one input size was given frames of another shape: scaled without distortion, with bars beside them.
 *
 * @param centred true for bars on both sides, and false for one on the right or below
 * @param fill the bars' grey, from 0 to 255
 */
public record Letterbox(
        @JsonProperty(required = true) @JsonAlias("centered")
        boolean centred,

        @JsonProperty(required = true) int fill) {
    /** Refuses a grey that does not exist. */
    public Letterbox {
        if (fill < 0 || fill > 255) {
            throw new ModelException("\"fill\" must be a grey from 0 to 255");
        }
    }

    /** Where a picture goes in the input. Its edges lie between the output's cells, so that those can be cut out. */
    Box place(Size picture, Size input, int stride) {
        double scale = Math.min((double) input.width() / picture.width(), (double) input.height() / picture.height());
        int width = snapped(scale * picture.width(), input.width(), stride);
        int height = snapped(scale * picture.height(), input.height(), stride);
        return centred
                ? new Box(
                        (input.width() - width) / 2 / stride * stride,
                        (input.height() - height) / 2 / stride * stride,
                        width,
                        height)
                : new Box(0, 0, width, height);
    }

    private static int snapped(double length, int whole, int stride) {
        int snapped = (int) Math.max(1, Math.round(length / stride)) * stride;
        return snapped > whole - stride ? whole : snapped;
    }

    /** The input's BGR bytes, with a picture in its place. */
    byte[] surround(byte[] bgr, Box place, Size input) {
        byte[] all = new byte[3 * input.area()];
        Arrays.fill(all, (byte) fill);
        for (int y = 0; y < place.height(); y++) {
            System.arraycopy(
                    bgr,
                    3 * y * place.width(),
                    all,
                    3 * ((place.top() + y) * input.width() + place.left()),
                    3 * place.width());
        }
        return all;
    }
}
