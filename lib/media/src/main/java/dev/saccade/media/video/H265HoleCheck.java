package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.av_image_get_linesize;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.BytePointer;

/**
 * Finds out whether bytes are missing from within an H.265 key frame. After a hole, the arithmetic decoder goes on
 * turning the data into plausible blocks, and FFmpeg does not check that the data end where the picture does. So the
 * frame is decoded again with other bytes at its end. A whole frame depends on its last bytes, and on none after them.
 */
public final class H265HoleCheck {
    /** So many bytes of noise cannot leave a picture as it was, and no recorder's trailer is as long. */
    private static final int NOISE_BYTES = 128;

    private static final byte[] NOISE = noise();

    private H265HoleCheck() {}

    /** Takes a frame that refers to no other and has its parameter sets. It costs up to three times its decoding. */
    public static boolean hasHole(byte[] keyFrame) {
        AccessUnit.Unit slice =
                AccessUnit.of(VideoCodec.H265, keyFrame).lastSlice().orElseThrow();
        int end = endOfCodedData(slice);
        if (end - slice.start() < 2 * NOISE_BYTES) {
            return false;
        }
        byte[] picture = decode(Arrays.copyOf(keyFrame, slice.end()));
        return picture.length > 0
                && (Arrays.equals(picture, decode(withNoiseFrom(keyFrame, end - NOISE_BYTES)))
                        || !Arrays.equals(picture, decode(withNoiseFrom(keyFrame, slice.end()))));
    }

    /** Passes over what an encoder may add to keep up its bit rate: the bytes 0, 0, 3, or any one byte repeated. */
    private static int endOfCodedData(AccessUnit.Unit slice) {
        byte[] data = slice.data();
        int end = slice.end();
        while (end - 4 > slice.start() && data[end - 1] == data[end - 4]) {
            end--;
        }
        return end;
    }

    private static byte[] withNoiseFrom(byte[] data, int start) {
        byte[] changed = Arrays.copyOf(data, start + NOISE_BYTES);
        System.arraycopy(NOISE, 0, changed, start, NOISE_BYTES);
        return changed;
    }

    /** No byte is below 4, so there is no start code. */
    private static byte[] noise() {
        byte[] noise = new byte[NOISE_BYTES];
        Random random = new Random(0);
        for (int i = 0; i < noise.length; i++) {
            noise[i] = (byte) random.nextInt(4, 256);
        }
        return noise;
    }

    /** The picture's luma samples, with those that would be cropped off; none if it cannot be decoded to its end. */
    private static byte[] decode(byte[] data) {
        ByteArrayOutputStream samples = new ByteArrayOutputStream();
        try (CodecContext context = new CodecContext(VideoCodec.H265)) {
            context.keepMargins();
            if (!context.send(0, data, false).hole()) {
                context.receive(frame -> copyLuma(frame, samples));
                context.drain(frame -> copyLuma(frame, samples));
            }
        }
        return samples.toByteArray();
    }

    private static void copyLuma(AVFrame frame, ByteArrayOutputStream into) {
        byte[] row = new byte[av_image_get_linesize(frame.format(), frame.width(), 0)];
        BytePointer plane = frame.data(0);
        for (long y = 0; y < frame.height(); y++) {
            plane.position(y * frame.linesize(0)).get(row);
            into.writeBytes(row);
        }
    }
}
