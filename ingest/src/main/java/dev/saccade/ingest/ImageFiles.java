package dev.saccade.ingest;

import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Image files as a camera's frames. JPEG and PNG go as they are; other formats are converted. */
public final class ImageFiles implements Source {
    private static final Pattern IMAGE = Pattern.compile("(?is)[^.].*\\.(jpe?g|jpe|jfif|png|bmp|tiff?|webp|p[pgbn]m)");
    private static final Pattern NUMBER = Pattern.compile("0*(\\d+)");
    /** Room in a record for the key and headers. */
    private static final int MOST_AS_IS = Topics.MOST_RECORD_BYTES - (1 << 16);
    /** An uncompressed image at the processor's limit of pixels. */
    private static final long MOST_FILE_BYTES = 512L << 20;

    private final String camera;
    private final List<Path> files;
    private final double framesASecond;
    private int next;

    ImageFiles(String camera, List<Path> files, double framesASecond) {
        this.camera = camera;
        this.files = files;
        this.framesASecond = framesASecond;
    }

    /** Whether a file is named like an image. Hidden files are not: macOS leaves one beside each copy. */
    static boolean isImage(Path file) {
        return IMAGE.matcher(String.valueOf(file.getFileName())).matches() && Files.isRegularFile(file);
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

    @Override
    public @Nullable Shot next() {
        if (next == files.size()) {
            return null;
        }
        Path file = files.get(next);
        try {
            if (Files.size(file) > MOST_FILE_BYTES) {
                throw new SourceException(file + " is over 512 MB");
            }
            return Shot.at(camera, forTopic(Files.readAllBytes(file)), Math.round(next++ * 1e9 / framesASecond));
        } catch (IOException e) {
            throw new SourceException("cannot read " + file + ": " + e, e);
        }
    }

    /** A file that cannot be converted goes as it is, for the processor to reject by its frame number. */
    static byte[] forTopic(byte[] file) {
        boolean jpegOrPng = file.length > 0 && (file[0] == (byte) 0xFF || file[0] == (byte) 0x89);
        return jpegOrPng && file.length <= MOST_AS_IS ? file : Objects.requireNonNullElse(Jpeg.convert(file), file);
    }

    @Override
    public long expectedFrames() {
        return files.size();
    }
}
