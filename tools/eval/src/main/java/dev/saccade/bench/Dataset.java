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
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/**
 * Frames in order, of which all, some or none have true labels.
 *
 * @param voidIds label values that count for nothing
 * @param foreground the one class of the model's that is scored, if the labels are 0 for all else. They may
 *     give each object of that class a value of its own
 */
public record Dataset(List<Sample> samples, Set<Integer> voidIds, OptionalInt foreground) {
    /** The label of the foreground class. */
    static final int FOREGROUND = 1;

    /** What {@link #truth} turns every void id into. */
    static final int VOID = 255;

    private static final Pattern FRAME_NUMBER = Pattern.compile("(?i)\\D*0*(\\d{1,9})\\.png");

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

    /** A set whose labels are the model's own class ids. */
    public Dataset(List<Sample> samples, Set<Integer> voidIds) {
        this(samples, voidIds, OptionalInt.empty());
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

    /**
     * The labels of some of a video's frames, by frame number: the PNG files of a folder, each named with its frame's
     * number, counted from 0.
     */
    public static Map<Integer, Path> labelsByFrame(Path folder) {
        Map<Integer, Path> byFrame = new TreeMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                if (name.startsWith(".") || !name.toLowerCase(Locale.ROOT).endsWith(".png")) {
                    continue;
                }
                Matcher number = FRAME_NUMBER.matcher(name);
                if (!number.matches()) {
                    throw new IllegalArgumentException(
                            file + " is not named with a frame's number, as 000120.png is for a video's frame 120");
                }
                Path twin = byFrame.put(Integer.valueOf(number.group(1)), file);
                if (twin != null) {
                    throw new IllegalArgumentException(twin + " and " + file + " are labels of the same frame");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the labels", e);
        }
        if (byFrame.isEmpty()) {
            throw new IllegalArgumentException(folder + " holds no PNG files of labels");
        }
        return byFrame;
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read an image", e);
        }
    }

    /** Whether any frame has true labels. */
    public boolean isLabelled() {
        return samples.stream().anyMatch(sample -> sample.labels() != null);
    }

    /** Whether there are labels, and all are 0, 1 or void, as those of a foreground are. */
    public boolean hasOnlyBinaryLabels() {
        return isLabelled()
                && samples.stream()
                        .flatMap(sample -> Stream.ofNullable(sample.labels()))
                        .flatMapToInt(file -> Arrays.stream(readIds(file)))
                        .allMatch(id -> id <= FOREGROUND || voidIds.contains(id));
    }

    /** A sample's labels, with {@link #VOID} for every void id. */
    byte[] truth(Sample sample, Size size, int classes) {
        Path file = Objects.requireNonNull(sample.labels());
        Size stated = sizeOf(file);
        if (!stated.equals(size)) {
            throw new IllegalArgumentException(file + " is " + stated + ", but its image is " + size);
        }
        int[] ids = readIds(file);
        byte[] labels = new byte[ids.length];
        for (int at = 0; at < labels.length; at++) {
            boolean repeats = at > 0 && ids[at] == ids[at - 1];
            labels[at] = repeats ? labels[at - 1] : label(ids[at], classes, file);
        }
        if (foreground.isPresent()) {
            requireObjectsOnBackground(ids, file);
        }
        return labels;
    }

    /** Several values that leave under half of the frame as background are class ids, and not objects of one class. */
    private void requireObjectsOnBackground(int[] ids, Path file) {
        long background = Arrays.stream(ids).filter(id -> id == 0).count();
        if (2 * background >= ids.length) {
            return;
        }
        int[] objects = Arrays.stream(ids)
                .filter(id -> id != 0 && !voidIds.contains(id))
                .toArray();
        if (objects.length > background && Arrays.stream(objects).anyMatch(id -> id != objects[0])) {
            throw new IllegalArgumentException(
                    file + " seems to hold class ids, but --foreground needs labels of 0 and 1,"
                            + " or of 0 and a value for each object");
        }
    }

    private byte label(int id, int classes, Path file) {
        if (voidIds.contains(id)) {
            return (byte) VOID;
        }
        if (foreground.isPresent()) {
            return (byte) Math.min(id, FOREGROUND);
        }
        if (id >= classes) {
            throw new IllegalArgumentException(file + " holds the id " + id + ", but there are " + classes
                    + " classes; if it means void, give --void " + id);
        }
        return (byte) id;
    }

    /** Reading the header also refuses a file that is too large to decode. */
    private static Size sizeOf(Path file) {
        try {
            ImageHeader header = ImageHeader.read(read(file));
            return new Size(header.width(), header.height());
        } catch (BadImageException e) {
            throw new IllegalArgumentException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** The indices of a palette PNG, or the values of a grey one. */
    private static int[] readIds(Path file) {
        Size size = sizeOf(file);
        BufferedImage image;
        try {
            image = ImageIO.read(file.toFile());
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + ": " + e.getMessage(), e);
        }
        int bands = image.getRaster().getNumBands();
        int[] values = image.getRaster().getPixels(0, 0, size.width(), size.height(), (int[]) null);
        int[] ids = new int[size.area()];
        for (int at = 0; at < ids.length; at++) {
            ids[at] = values[at * bands];
            if (bands >= 3 && (values[at * bands + 1] != ids[at] || values[at * bands + 2] != ids[at])) {
                throw new IllegalArgumentException(
                        file + " holds colours; labels must be class ids, in a grey or palette PNG");
            }
        }
        return ids;
    }
}
