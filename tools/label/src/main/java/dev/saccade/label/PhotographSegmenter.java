package dev.saccade.label;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageContent;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.ImageSequence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;

/**
 * Segments image files, each on its own: the network on the whole image, at each zoom that its detail allows, and
 * then polish. Neither time nor another image plays a part, so a file always gets the same mask. Any number of
 * threads may call it.
 */
final class PhotographSegmenter implements AutoCloseable {
    private static final Budget WHOLE_IMAGE = new Budget.Full();

    /** Decoding takes most for 16-bit colour, which is held at 6 bytes a pixel and then copied at 3. */
    private static final long DECODING_BYTES_PER_PIXEL = 9;

    private final Network network;
    private final Settings settings;
    private final Queue<Segmenter> idleSegmenters = new ConcurrentLinkedQueue<>();
    // A thread always takes these two in this order, so they cannot deadlock.
    private final MemoryLimit fileMemory;
    private final MemoryLimit decodingMemory;

    /** A mask, or the reason that there is none. */
    sealed interface Result {}

    /**
     * A mask as a PNG file, with the digest and the {@link FileStamp} of the photograph as it was read.
     *
     * @param firstOfSeveral whether the file has further frames or pages, which get no mask
     */
    @SuppressWarnings("ArrayRecordComponent") // Results are never compared.
    record Mask(byte[] png, String photographDigest, String photographStamp, boolean firstOfSeveral)
            implements Result {}

    record Failure(String reason) implements Result {}

    /** The files and decoded pixels of all threads together take at most half of {@code memoryBytes}, or one image's. */
    PhotographSegmenter(Network network, boolean detail, long memoryBytes) {
        settings = Settings.DEFAULT.withReuse(false).withDetail(detail);
        this.network = network;
        fileMemory = new MemoryLimit(memoryBytes / 8);
        decodingMemory = new MemoryLimit(memoryBytes / 8 * 3);
    }

    ModelInfo model() {
        return network.info();
    }

    Result segment(Path file) throws InterruptedException {
        try {
            // The stamp is taken first, so that the next run notices a change made while the file is read.
            String stamp = FileStamp.of(file);
            if (!Files.isRegularFile(file)) {
                return new Failure("it is not a regular file");
            }
            long size = Files.size(file);
            if (size > ImageSequence.MAX_FILE_BYTES) {
                return new Failure("the file is over " + (ImageSequence.MAX_FILE_BYTES >> 20) + " MB");
            }
            return fileMemory.holding(size, () -> {
                byte[] content = Files.readAllBytes(file);
                return new Mask(maskOf(content), Digest.of(content), stamp, ImageContent.hasSeveralFrames(content));
            });
        } catch (IOException e) {
            return new Failure(Report.reasonOf(e));
        } catch (BadImageException | ModelException e) {
            return new Failure(String.valueOf(e.getMessage()));
        }
    }

    private byte[] maskOf(byte[] file) throws IOException, InterruptedException {
        if (file.length == 0) {
            throw new BadImageException("the file is empty");
        }
        boolean jpeg = file[0] == (byte) 0xFF;
        boolean png = file[0] == (byte) 0x89;
        // The other formats' sizes are known only after decoding, so they count as the largest that is allowed.
        long pixels = ImageHeader.MAX_PIXELS;
        if (jpeg || png) {
            ImageHeader header = ImageHeader.read(file);
            pixels = (long) header.width() * header.height();
        }
        // OpenCV also takes a copy of the file.
        long bytes = file.length + DECODING_BYTES_PER_PIXEL * pixels;
        if (jpeg) {
            // The engine decodes a large JPEG at a fraction of its size, which is several times faster.
            return decodingMemory.holding(
                    bytes, () -> run((segmenter, camera) -> segmenter.segment(camera, file, WHOLE_IMAGE)));
        }
        try (ScaledPhotograph image =
                decodingMemory.holding(bytes, () -> ScaledPhotograph.decode(file, model(), settings.detail()))) {
            return run((segmenter, camera) -> segmenter.segment(camera, image, WHOLE_IMAGE, OptionalLong.empty()));
        }
    }

    private byte[] run(BiFunction<Segmenter, CameraState, Segmentation> call) {
        Segmenter idle = idleSegmenters.poll();
        Segmenter segmenter = idle != null ? idle : new Segmenter(network, settings);
        try {
            // A camera's name seeds its random numbers, so every photograph gets the same one.
            return call.apply(segmenter, new CameraState("photograph")).maskPng();
        } finally {
            idleSegmenters.add(segmenter);
        }
    }

    /** Frees the segmenters. No call may be running. */
    @Override
    public void close() {
        idleSegmenters.forEach(Segmenter::close);
    }
}
