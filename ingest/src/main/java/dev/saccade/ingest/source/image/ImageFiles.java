package dev.saccade.ingest.source.image;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageContent;
import dev.saccade.media.ImageSequence;
import dev.saccade.media.heif.HeifDecoder;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.io.InputStream;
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

/**
 * Image files as a camera's frames. JPEG and 8-bit PNG go as they are; other formats are converted. A file with
 * several frames or pages gives them all.
 */
public final class ImageFiles implements Source {
    private static final Pattern IMAGE =
            Pattern.compile("(?is)[^.].*\\.(jpe?g|jpe|jfif|a?png|hei[cf]|hif|avif|bmp|tiff?|webp|gif|p[pgbn]m)");
    private static final Pattern NUMBER = Pattern.compile("0*(\\d+)");
    /** Room in a record for the key and headers. */
    private static final int MAX_UNCONVERTED_BYTES = Topics.MAX_RECORD_BYTES - (1 << 16);

    private final String camera;
    private final List<Path> files;
    private final double framesPerSecond;
    private final BitDepth depth;
    private int next;
    private long number;
    /** The last file that was opened, while it has more frames. */
    private @Nullable Source pages;

    private int unreadable;
    private String firstFailure = "";

    public ImageFiles(String camera, List<Path> files, double framesPerSecond) {
        this.camera = camera;
        this.files = files;
        this.framesPerSecond = framesPerSecond;
        depth = ImageSequence.sampleBitDepth(files);
    }

    /** One file as a source. If it has several frames it is a recording, with their own times. */
    public static Source open(CameraSpec camera, Path file, double framesPerSecond) {
        try {
            byte[] content = read(file);
            return ImageContent.hasSeveralFrames(content)
                    ? PagesSource.open(
                            camera,
                            file.toString(),
                            content,
                            ImageSequence.sampleBitDepth(List.of(file)),
                            framesPerSecond)
                    : new ImageFiles(camera.id(), List.of(file), framesPerSecond);
        } catch (IOException e) {
            throw new SourceException("cannot read " + file + ": " + e, e);
        }
    }

    /** Whether a file is named like an image, or is of a format of which FFmpeg would give only a part. */
    public static boolean isSingleImage(Path file) {
        if (isImage(file) || !Files.isRegularFile(file)) {
            return isImage(file);
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(ImageContent.SIGNATURE_BYTES);
            return ImageContent.isHeif(start) || ImageContent.isWebp(start);
        } catch (IOException e) {
            throw new SourceException("cannot read " + file + ": " + e, e);
        }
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

    public static List<Path> list(Path folder, Predicate<Path> wanted) {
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
        while ((pages != null || next < files.size()) && !Thread.currentThread().isInterrupted()) {
            Path file = files.get(pages == null ? next++ : next - 1);
            try {
                byte[] image = nextImage(file);
                if (image != null) {
                    long captureNs = Math.round(number * 1e9 / framesPerSecond);
                    return SourceFrame.numbered(camera, image, captureNs, number++)
                            .withHeader(FrameHeaders.FILE, file.getFileName());
                }
            } catch (IOException e) {
                failed("cannot read " + file + ": " + e);
            } catch (BadImageException e) {
                failed("cannot read " + file + ": " + e.getMessage());
            } catch (SourceException e) {
                failed(String.valueOf(e.getMessage()));
            }
            closePages();
        }
        if (unreadable > 0 && !Thread.currentThread().isInterrupted()) {
            throw new SourceException(
                    firstFailure + "; " + (files.size() - unreadable) + " of " + files.size() + " files were read");
        }
        return null;
    }

    /** Null after the last of a file's several frames. */
    private byte @Nullable [] nextImage(Path file) throws IOException {
        if (pages == null) {
            byte[] content = read(file);
            if (!ImageContent.hasSeveralFrames(content)) {
                return forTopic(content, depth);
            }
            CameraSpec everyFrame = new CameraSpec(camera, new FrameSelector(null, Long.MAX_VALUE), FrameFormat.JPEG);
            pages = PagesSource.open(everyFrame, file.toString(), content, depth, framesPerSecond);
        }
        SourceFrame frame = pages.next();
        return frame == null ? null : frame.image();
    }

    private static byte[] read(Path file) throws IOException {
        if (Files.size(file) > ImageSequence.MAX_FILE_BYTES) {
            throw new IOException("it is over 512 MB");
        }
        return Files.readAllBytes(file);
    }

    private void failed(String message) {
        number++;
        firstFailure = unreadable++ == 0 ? message : firstFailure;
    }

    private void closePages() {
        if (pages != null) {
            pages.close();
            pages = null;
        }
    }

    /**
     * Returns a file as a JPEG or 8-bit PNG that fits in a record. A file that cannot be converted is returned as it
     * is, so that the processor rejects it under its frame number.
     *
     * @param depth of the file's camera; a 16-bit file may raise it
     * @throws BadImageException for a HEIC or AVIF file that cannot be read, since the processor could not say why
     */
    public static byte[] forTopic(byte[] original, BitDepth depth) {
        byte[] file = ImageCodec.toEightBitPng(original, depth);
        boolean jpegOrPng = file.length > 0 && (file[0] == (byte) 0xFF || file[0] == (byte) 0x89);
        if (jpegOrPng && file.length <= MAX_UNCONVERTED_BYTES) {
            return file;
        }
        try (Mat image = new Mat()) {
            if (ImageContent.isHeif(file)) {
                HeifDecoder.decode(file, image);
                return ImageCodec.encodeJpeg(image);
            }
            return ImageCodec.decodeColour(file, depth, image) ? ImageCodec.encodeJpeg(image) : file;
        }
    }

    @Override
    public long expectedFrames() {
        return number + files.size() - next;
    }

    @Override
    public void close() {
        closePages();
    }
}
