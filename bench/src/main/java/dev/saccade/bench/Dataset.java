package dev.saccade.bench;

import dev.saccade.engine.image.BadImageException;
import dev.saccade.engine.image.Size;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.ImageSequence;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/**
 * Frames in order, with true labels or without.
 *
 * @param voidIds label values that count for nothing
 */
public record Dataset(List<Sample> samples, Set<Integer> voidIds) {
    /** What {@link #truth} turns every void id into. */
    static final int VOID = 255;

    /** A frame's JPEG or PNG file, read when it is needed, and the PNG of its labels if there is one. */
    public record Sample(
            String name, Supplier<byte[]> image, @Nullable Path labels, OptionalLong captureNanos) {
        /** A frame with no capture time. */
        public Sample(String name, Supplier<byte[]> image, @Nullable Path labels) {
            this(name, image, labels, OptionalLong.empty());
        }

        /** The same frame, captured at this time. */
        public Sample capturedAt(long nanos) {
            return new Sample(name, image, labels, OptionalLong.of(nanos));
        }
    }

    /** Refuses a set with no frames. */
    public Dataset {
        if (samples.isEmpty()) {
            throw new IllegalArgumentException("the data set has no images");
        }
    }

    /** Pairs each image with the PNG of the same name in a folder of labels. */
    public static List<Sample> pair(List<Path> images, @Nullable Path labels) {
        int bits = ImageSequence.sampleBitDepth(images).bits();
        return images.stream()
                .map(image -> {
                    Path label = labels == null
                            ? null
                            : labels.resolve(String.valueOf(image.getFileName()).replaceFirst("\\.[^.]*$", ".png"));
                    if (label != null && !Files.isRegularFile(label)) {
                        throw new IllegalArgumentException(image + " has no labels at " + label);
                    }
                    // Each read starts from the same depth, so that every method is given the same pixels.
                    return new Sample(
                            image.toString(), () -> ImageCodec.toEightBitPng(read(image), new BitDepth(bits)), label);
                })
                .toList();
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read an image", e);
        }
    }

    boolean isLabelled() {
        return samples.get(0).labels() != null;
    }

    /** A sample's labels: the indices of a palette PNG, or the values of a grey one. */
    byte[] truth(Sample sample, Size size, int classes) {
        Path file = Objects.requireNonNull(sample.labels());
        BufferedImage image;
        try {
            ImageHeader header = ImageHeader.read(read(file));
            Size stated = new Size(header.width(), header.height());
            if (!stated.equals(size)) {
                throw new IllegalArgumentException(file + " is " + stated + ", but its image is " + size);
            }
            image = ImageIO.read(file.toFile());
        } catch (IOException | BadImageException e) {
            throw new IllegalArgumentException("cannot read " + file + ": " + e.getMessage(), e);
        }
        int bands = image.getRaster().getNumBands();
        int[] values = image.getRaster().getPixels(0, 0, size.width(), size.height(), (int[]) null);
        byte[] labels = new byte[size.area()];
        for (int at = 0; at < labels.length; at++) {
            int id = values[at * bands];
            if (bands >= 3 && (values[at * bands + 1] != id || values[at * bands + 2] != id)) {
                throw new IllegalArgumentException(
                        file + " holds colours; labels must be class ids, in a grey or palette PNG");
            }
            if (id >= classes && !voidIds.contains(id)) {
                throw new IllegalArgumentException(file + " holds the id " + id + ", but there are " + classes
                        + " classes; if it means void, give --void " + id);
            }
            labels[at] = (byte) (voidIds.contains(id) ? VOID : id);
        }
        return labels;
    }
}
