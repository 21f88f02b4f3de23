package dev.saccade.sink.output;

import static dev.saccade.sink.output.FragmentEncoder.NOMINAL_FRAME_RATE;
import static dev.saccade.sink.output.FragmentEncoder.TICKS_PER_SECOND;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A camera's overlay video, in fragmented MP4. Each flush appends one fragment, so the file plays at any time, and it
 * can be continued from a {@link Position} after its encoder was closed or the process was killed.
 */
final class VideoFile {
    private static final Logger LOG = LoggerFactory.getLogger(VideoFile.class);
    /** A longer gap between two frames, as when a camera was away, is shortened to one frame's time. */
    private static final long MAX_GAP_TICKS = 5L * TICKS_PER_SECOND;

    private static final int MAX_BUFFERED_BYTES = 512 << 10;
    /** An encoder's measured memory, with its buffered frames, is below this plus an amount for each pixel. */
    private static final long ENCODER_BASE_BYTES = 2 << 20;

    private static final long ENCODER_BYTES_PER_PIXEL = 12;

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
    record Format(FrameSize size, YuvMatrix matrix, int parametersHash) {}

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

    /** The size at which a frame goes into this video. H.264 needs even sides. */
    FrameSize sizeFor(FrameSize frame, int maxSide) {
        Format format = position.format();
        FrameSize fitted = frame.within(maxSide - maxSide % 2);
        return format != null ? format.size() : new FrameSize(evenSide(fitted.width()), evenSide(fitted.height()));
    }

    private static int evenSide(int side) {
        return Math.max(FileOutput.MIN_OVERLAY_SIDE, side + side % 2);
    }

    /** The matrix that its frames must have; null before the first. */
    @Nullable
    YuvMatrix matrix() {
        Format format = position.format();
        return format == null ? null : format.matrix();
    }

    /** An upper estimate of the memory that an encoder takes. */
    static long encoderBytes(FrameSize size) {
        return ENCODER_BASE_BYTES + ENCODER_BYTES_PER_PIXEL * size.width() * size.height();
    }

    /**
     * Opens the encoder if it is closed, for frames that agree with {@link #sizeFor} and {@link #matrix}. Returns true
     * if the old file cannot be continued, and a new name was chosen.
     */
    boolean openEncoder(FrameSize size, YuvMatrix matrix) throws IOException {
        if (encoder != null) {
            return false;
        }
        encoder = new FragmentEncoder(size, matrix);
        Format format = new Format(size, matrix, encoder.parametersHash());
        boolean started = position.format() != null;
        if (format.equals(position.format()) && lengthOnDisk() == position.bytes()) {
            return false;
        } else if (started) {
            position = Position.ofNewFile(folder);
            clock = position.clock();
        }
        position = new Position(position.name(), 0, 0, format, clock);
        return started;
    }

    private void startNewFile() {
        closeEncoder();
        position = Position.ofNewFile(folder);
        clock = position.clock();
    }

    /** Encodes a frame with the open encoder, timed by when it was captured if that is known. */
    void add(YuvImage image, @Nullable Long captureNs) throws IOException {
        clock = clock.next(captureNs);
        Objects.requireNonNull(encoder).encode(image, clock.ticks(), clock.periodTicks());
    }

    boolean isBufferFull() {
        return encoder != null && encoder.bufferedBytes() > MAX_BUFFERED_BYTES;
    }

    /** Appends the frames added since the last flush, and returns the number of bytes. */
    int flush() throws IOException {
        if (encoder == null || encoder.bufferedBytes() == 0) {
            return 0;
        }
        if (lengthOnDisk() != position.bytes() || !Files.isDirectory(folder)) {
            // The buffered frames are coded against earlier ones, so they are of no use in another file.
            LOG.warn("{} was moved or changed while it was being written, and lacks its last frames", path());
            startNewFile();
            return 0;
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
        return bytes.length;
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
