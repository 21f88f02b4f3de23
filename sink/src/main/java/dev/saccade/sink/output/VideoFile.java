package dev.saccade.sink.output;

import static dev.saccade.sink.output.FragmentEncoder.NOMINAL_FRAME_RATE;
import static dev.saccade.sink.output.FragmentEncoder.TICKS_PER_SECOND;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A camera's overlay video, in fragmented MP4. Each flush appends one fragment, so the file plays at any time, and it
 * can be continued from a {@link Position} after its encoder was closed or the process was killed.
 */
final class VideoFile {
    /** A larger frame is scaled down: the video is for looking at, and 4K would take more time than the masks. */
    static final int MAX_SIDE = 1920;

    private static final Logger LOG = LoggerFactory.getLogger(VideoFile.class);
    /** The smallest that OpenH264 takes. */
    private static final int MIN_SIDE = 16;
    /** A longer gap between two frames, as when a camera was away, is shortened to one frame's time. */
    private static final long MAX_GAP_TICKS = 5L * TICKS_PER_SECOND;

    private static final int MAX_BUFFERED_BYTES = 256 << 10;
    /** An encoder's measured memory, with its buffered frames, is below this plus an amount for each pixel. */
    private static final long ENCODER_BASE_BYTES = 2 << 20;

    private static final long ENCODER_BYTES_PER_PIXEL = 16;

    private final Path folder;
    private Position position;
    private Clock clock;
    private @Nullable FragmentEncoder encoder;

    /**
     * The end of a video on disk.
     *
     * @param bytes the file's length; 0 if the name is reserved and the file not yet written
     * @param format null until the first frame, whose size all later frames are scaled to
     */
    record Position(
            String name,
            long bytes,
            int fragments,
            @Nullable Format format,
            Clock clock) {
        static Position ofNewFile(Path folder) {
            Path file = UniqueNames.file(folder.resolve("overlay.mp4"));
            return new Position(String.valueOf(file.getFileName()), 0, 0, null, Clock.START);
        }
    }

    /** What every fragment of a file must agree on. */
    record Format(int width, int height, int parametersHash) {}

    /**
     * The last frame's time.
     *
     * @param ticks its time in the video; -1 before the first frame
     * @param periodTicks its distance from the frame before
     */
    record Clock(long ticks, long periodTicks, @Nullable Long captureNs) {
        static final Clock START = new Clock(-1, TICKS_PER_SECOND / NOMINAL_FRAME_RATE, null);

        Clock next(@Nullable Long nextCaptureNs) {
            long gap = captureNs == null || nextCaptureNs == null
                    ? 0
                    : Math.round((nextCaptureNs - captureNs) / 1e9 * TICKS_PER_SECOND);
            long period = gap > 0 && gap <= MAX_GAP_TICKS ? gap : periodTicks;
            return new Clock(ticks < 0 ? 0 : ticks + period, period, nextCaptureNs);
        }
    }

    /** Continues a video, and removes what a crash has left of it after the position. */
    VideoFile(Path folder, Position position) throws IOException {
        this.folder = folder;
        this.position = position;
        clock = position.clock();
        if (lengthOnDisk() > position.bytes()) {
            truncateToPosition();
        }
    }

    /** Anything but the start of a fragment means that someone has replaced the file, which is then left alone. */
    private void truncateToPosition() throws IOException {
        if (position.bytes() == 0) {
            Files.delete(path());
            return;
        }
        try (RandomAccessFile file = new RandomAccessFile(path().toFile(), "rw")) {
            byte[] boxHeader = new byte[8];
            file.seek(position.bytes());
            if (file.read(boxHeader) < boxHeader.length || new String(boxHeader, 4, 4, US_ASCII).equals("moof")) {
                file.setLength(position.bytes());
            }
        }
    }

    /** The end of what has been flushed. */
    Position position() {
        return position;
    }

    /** An upper estimate of the memory that the encoder takes, once it is open for a frame of this size. */
    long encoderBytes(int width, int height) {
        Format format = Objects.requireNonNullElse(position.format(), new Format(width, height, 0));
        return ENCODER_BASE_BYTES
                + ENCODER_BYTES_PER_PIXEL * Math.max(width * height, format.width() * format.height());
    }

    /**
     * Opens the encoder if it is closed. Returns true if the old file cannot be continued, and a new name was chosen.
     */
    boolean openEncoder(int frameWidth, int frameHeight) throws IOException {
        if (encoder != null) {
            return false;
        }
        Format format = position.format();
        if (format != null) {
            encoder = new FragmentEncoder(format.width(), format.height());
            if (encoder.parametersHash() == format.parametersHash() && lengthOnDisk() == position.bytes()) {
                return false;
            }
            startNewFile();
        }
        int width = evenSide(frameWidth);
        int height = evenSide(frameHeight);
        encoder = new FragmentEncoder(width, height);
        position = new Position(position.name(), 0, 0, new Format(width, height, encoder.parametersHash()), clock);
        return format != null;
    }

    private static int evenSide(int side) {
        return Math.max(MIN_SIDE, side + side % 2);
    }

    private void startNewFile() {
        closeEncoder();
        position = Position.ofNewFile(folder);
        clock = position.clock();
    }

    /** Encodes a BGR frame with the open encoder, timed by when it was captured if that is known. */
    void add(Mat image, @Nullable Long captureNs) throws IOException {
        clock = clock.next(captureNs);
        Objects.requireNonNull(encoder).encode(image, clock.ticks(), clock.periodTicks());
    }

    boolean isBufferFull() {
        return encoder != null && encoder.bufferedBytes() > MAX_BUFFERED_BYTES;
    }

    /** Appends the frames added since the last flush. */
    void flush() throws IOException {
        if (encoder == null || encoder.bufferedBytes() == 0) {
            return;
        }
        if (lengthOnDisk() != position.bytes()) {
            // The buffered frames are coded against earlier ones, so they are of no use in another file.
            LOG.warn("{} was moved or changed while it was being written, and lacks its last frames", path());
            startNewFile();
            return;
        }
        FragmentEncoder.Fragment fragment = encoder.takeFragment(position.fragments() + 1);
        byte[] bytes = fragment.body();
        if (position.bytes() == 0) {
            bytes = ByteBuffer.allocate(fragment.header().length + bytes.length)
                    .put(fragment.header())
                    .put(bytes)
                    .array();
            AtomicFiles.write(path(), bytes, folder.resolve(".overlay"));
        } else {
            Files.write(path(), bytes, StandardOpenOption.APPEND);
        }
        position = new Position(
                position.name(), position.bytes() + bytes.length, position.fragments() + 1, position.format(), clock);
    }

    /** Frees the encoder, with any frames that were not flushed. */
    void closeEncoder() {
        if (encoder != null) {
            encoder.close();
            encoder = null;
        }
    }

    private Path path() {
        return folder.resolve(position.name());
    }

    private long lengthOnDisk() throws IOException {
        return Files.exists(path()) ? Files.size(path()) : 0;
    }
}
