package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Stage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/**
 * One frame's result. The arrays belong to the caller.
 *
 * @param size the frame's, upright
 * @param maskPng an 8-bit grey PNG of class ids
 * @param confidencePng the same of each label's chance of being right, out of 255; null unless the settings ask for it
 * @param totalMs from frame in to mask out
 * @param observed the pixels put through the network, as a share of a whole-frame run's
 * @param samples Perturb-and-MAP samples drawn
 * @param polishSteps PROX-LP's conditional-gradient steps
 */
public record Segmentation(
        Size size,
        byte[] maskPng,
        byte @Nullable [] confidencePng,
        double totalMs,
        Map<Stage, Double> stagesMs,
        double observed,
        int samples,
        int polishSteps) {
    /** Decodes the mask: one unsigned class id a pixel, row by row. */
    public byte[] labels() {
        return decode(maskPng);
    }

    /** Decodes the confidence, laid out as the labels are. */
    public byte[] confidence() {
        return decode(Objects.requireNonNull(confidencePng, "confidence is not switched on in the settings"));
    }

    private static byte[] decode(byte[] png) {
        try {
            return ((DataBufferByte) ImageIO.read(
                                    new javax.imageio.stream.MemoryCacheImageInputStream(new ByteArrayInputStream(png)))
                            .getRaster()
                            .getDataBuffer())
                    .getData();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
