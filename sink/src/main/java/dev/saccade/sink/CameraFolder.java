package dev.saccade.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Locale;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** The files of one run of one camera. */
final class CameraFolder implements AutoCloseable {
    /** Says whose folder it is, so that the same run resumes in it and any other goes elsewhere. */
    private static final String OWNER = ".run";
    /** At four bytes a character, this leaves room for a suffix within the usual 255 bytes of a name. */
    private static final int MOST_NAME = 56;

    private final Path folder;
    private final TimingsFile timings;
    private @Nullable VideoFile video;

    private CameraFolder(Path folder) throws IOException {
        this.folder = folder;
        Files.createDirectories(folder.resolve("masks"));
        timings = new TimingsFile(folder.resolve("timings.jsonl"));
    }

    /** Opens {@code CAMERA}, or the first of {@code CAMERA-2}, {@code CAMERA-3} and so on that is free or this owner's. */
    static CameraFolder open(Path parent, String camera, String owner) throws IOException {
        Files.createDirectories(parent);
        String name = safeName(camera);
        for (int copy = 1; ; copy++) {
            Path folder = parent.resolve(copy == 1 ? name : name + "-" + copy);
            try {
                Files.writeString(Files.createDirectory(folder).resolve(OWNER), owner);
                return new CameraFolder(folder);
            } catch (FileAlreadyExistsException taken) {
                if (Files.isRegularFile(folder.resolve(OWNER))
                        && Arrays.equals(Files.readAllBytes(folder.resolve(OWNER)), owner.getBytes(UTF_8))) {
                    return new CameraFolder(folder);
                }
            }
        }
    }

    /** One plain path element on any system, whatever the id holds. */
    static String safeName(String camera) {
        boolean unicodePaths = "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
        String cut = camera.substring(
                0, camera.offsetByCodePoints(0, Math.min(MOST_NAME, camera.codePointCount(0, camera.length()))));
        return cut.replaceAll(unicodePaths ? "[^\\p{L}\\p{M}\\p{N} ._()+-]" : "[^\\w .()+-]", "_")
                .replaceAll("^[. -]|[. ]$|^$", "_")
                .replaceFirst("(?i)^(?=(con|prn|aux|nul|com\\d|lpt\\d)(\\.|$))", "_");
    }

    Path path() {
        return folder;
    }

    /** The timings line goes last, since it marks the frame as written. */
    void write(Result result, Overlay overlay) throws IOException {
        if (timings.has(result.timings())) {
            return;
        }
        if (result.mask() != null) {
            writeMask(result.timings(), result.mask());
        }
        Mat tinted = overlay.draw(result);
        if (tinted != null) {
            if (video == null) {
                video = new VideoFile(unused(folder.resolve("overlay.mp4")), tinted.cols(), tinted.rows());
            }
            video.add(tinted, result.headers().captureNs());
        }
        timings.add(result);
    }

    /** A frame number that comes twice gets its offset added, unless the mask is the same, as after a crash. */
    private void writeMask(Timings frame, byte[] mask) throws IOException {
        Path file = folder.resolve("masks").resolve(String.format(Locale.ROOT, "%06d.png", frame.frame()));
        if (Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), mask)) {
            file = file.resolveSibling(String.format(
                    Locale.ROOT, "%06d-%d-%d.png", frame.frame(), frame.sourcePartition(), frame.sourceOffset()));
        }
        Files.move(Files.write(folder.resolve(".mask"), mask), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The path, or the first with -2, -3 and so on before its extension that is free. */
    static Path unused(Path wanted) {
        Path file = wanted;
        for (int copy = 2; Files.exists(file); copy++) {
            file = wanted.resolveSibling(
                    String.valueOf(wanted.getFileName()).replaceFirst("(\\.[^.]*)?$", "-" + copy + "$1"));
        }
        return file;
    }

    @Override
    public void close() throws IOException {
        try (timings) {
            if (video != null) {
                video.close();
            }
        }
    }
}
