package dev.saccade.ingest.source;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageSequence;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** Image files as a camera's frames. JPEG and 8-bit PNG go as they are; other formats are converted. */
public final class ImageFiles implements Source {
    private static final Pattern IMAGE = Pattern.compile("(?is)[^.].*\\.(jpe?g|jpe|jfif|png|bmp|tiff?|webp|p[pgbn]m)");
    private static final Pattern NUMBER = Pattern.compile("0*(\\d+)");
    /** Room in a record for the key and headers. */
    private static final int MAX_UNCONVERTED_BYTES = Topics.MAX_RECORD_BYTES - (1 << 16);

    private final String camera;
    private final List<Path> files;
    private final double framesPerSecond;
    private final BitDepth depth;
    private int next;
    private int unreadable;
    private String firstFailure = "";

    ImageFiles(String camera, List<Path> files, double framesPerSecond) {
        this.camera = camera;
        this.files = files;
        this.framesPerSecond = framesPerSecond;
        depth = ImageSequence.sampleBitDepth(files);
    }

    /** Whether a file is named like an image. Hidden files are not: macOS leaves one beside each copy. */
    public static boolean hasImageName(Path file) {
        return IMAGE.matcher(String.valueOf(file.getFileName())).matches();
    }

    static boolean isImage(Path file) {
        return hasImageName(file) && Files.isRegularFile(file);
    }

    /** A folder's images in natural order: 2 before 10, whatever the letter case. */
    public static List<Path> list(Path folder) {
        return list(folder, ImageFiles::isImage);
    }

    static List<Path> list(Path folder, Predicate<Path> wanted) {
        try (Stream<Path> entries = Files.list(folder)) {
            Map<Path, String> keys =
                    entries.filter(wanted).collect(Collectors.toMap(file -> file, ImageFiles::sortKey));
            return keys.entrySet().stream()
                    .sorted(Map.Entry.<Path, String>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                    .map(Map.Entry::getKey)
                    .toList();
        } catch (IOException e) {
            throw new SourceException("cannot list the folder " + folder + ": " + e, e);
        }
    }

    /** Puts each number's length before it. Digits after a number's point, as in a timestamp, are a fraction. */
    private static String sortKey(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return NUMBER.matcher(name).replaceAll(number -> {
            boolean fraction = name.substring(0, number.start()).matches(".*\\d{9}\\.");
            return fraction
                    ? number.group()
                    : String.format(Locale.ROOT, "%03d%s", number.group(1).length(), number.group(1));
        });
    }

    /** A file that cannot be read keeps its number but gives no frame, and is reported after the last one. */
    @Override
    public @Nullable SourceFrame next() {
        while (next < files.size() && !Thread.currentThread().isInterrupted()) {
            long number = next;
            Path file = files.get(next++);
            try {
                if (Files.size(file) > ImageSequence.MAX_FILE_BYTES) {
                    throw new IOException("it is over 512 MB");
                }
                byte[] image = forTopic(Files.readAllBytes(file), depth);
                return new SourceFrame(camera, image, Math.round(number * 1e9 / framesPerSecond), number, null, "")
                        .withHeader(FrameHeaders.FILE, file.getFileName());
            } catch (IOException e) {
                firstFailure = unreadable++ == 0 ? "cannot read " + file + ": " + e : firstFailure;
            }
        }
        if (unreadable > 0 && !Thread.currentThread().isInterrupted()) {
            throw new SourceException(
                    firstFailure + "; " + (files.size() - unreadable) + " of " + files.size() + " files were read");
        }
        return null;
    }

    /**
     * Returns a file as a JPEG or 8-bit PNG that fits in a record. A file that cannot be converted is returned as it
     * is, so that the processor rejects it under its frame number.
     *
     * @param depth of the file's camera; a 16-bit file may raise it
     */
    static byte[] forTopic(byte[] original, BitDepth depth) {
        byte[] file = ImageCodec.toEightBitPng(original, depth);
        boolean jpegOrPng = file.length > 0 && (file[0] == (byte) 0xFF || file[0] == (byte) 0x89);
        if (jpegOrPng && file.length <= MAX_UNCONVERTED_BYTES) {
            return file;
        }
        try (Mat image = new Mat()) {
            return ImageCodec.decodeColour(file, depth, image) ? ImageCodec.encodeJpeg(image) : file;
        }
    }

    @Override
    public long expectedFrames() {
        return files.size();
    }
}
