package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.platform.Fp16Conversions;
import dev.saccade.engine.image.Size;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Turns BGR bytes into a graph's input tensor. A workspace for one thread. */
final class InputWriter {
    private final InputFormat format;
    private final boolean rgb;
    /** By the model's channel, then by byte. */
    private final float[][] normalised = new float[3][256];

    private float[] values = new float[0];
    private ByteBuffer buffer = ByteBuffer.allocateDirect(0);

    InputWriter(InputFormat format, String channels, List<Float> mean, List<Float> std) {
        this.format = format;
        rgb = channels.equals("rgb");
        for (int channel = 0; channel < 3; channel++) {
            for (int value = 0; value < 256; value++) {
                normalised[channel][value] = (value - mean.get(channel)) / std.get(channel);
            }
        }
    }

    /**
     * The tensor shares this writer's memory, and the caller closes it.
     *
     * @param padded the tensor's size. What lies right of or below the picture is zero, as a convolution's padding is
     */
    OnnxTensor write(byte[] bgr, Size size, Size padded) throws OrtException {
        int area = padded.area();
        if (values.length < 3 * area) {
            values = new float[3 * area];
            buffer = ByteBuffer.allocateDirect(Float.BYTES * values.length).order(ByteOrder.nativeOrder());
        }
        normalise(bgr, size, padded);
        buffer.clear();
        if (format.type() == OnnxJavaType.FLOAT) {
            buffer.asFloatBuffer().put(values, 0, 3 * area);
        } else if (format.type() == OnnxJavaType.FLOAT16) {
            for (int i = 0; i < 3 * area; i++) {
                buffer.putShort(2 * i, Fp16Conversions.floatToFp16(values[i]));
            }
        } else {
            for (int i = 0; i < 3 * area; i++) {
                buffer.put(i, (byte) (int) values[i]);
            }
        }
        buffer.limit(3 * area * format.type().size);
        return OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), buffer, format.shape(padded), format.type());
    }

    /** Overwrites the start of {@link #values}, in one pass over the pixels. */
    private void normalise(byte[] bgr, Size size, Size padded) {
        int plane = format.planar() ? padded.area() : 1;
        int step = format.planar() ? 1 : 3;
        int blueOffset = rgb ? 2 * plane : 0;
        int redOffset = rgb ? 0 : 2 * plane;
        float[] blue = normalised[rgb ? 2 : 0];
        float[] green = normalised[1];
        float[] red = normalised[rgb ? 0 : 2];
        float[] out = values;
        for (int y = 0, from = 0, to = 0; y < padded.height(); y++) {
            int pictureEnd = to + (y < size.height() ? step * size.width() : 0);
            int rowEnd = to + step * padded.width();
            for (; to < pictureEnd; from += 3, to += step) {
                out[to + blueOffset] = blue[bgr[from] & 255];
                out[to + plane] = green[bgr[from + 1] & 255];
                out[to + redOffset] = red[bgr[from + 2] & 255];
            }
            for (; to < rowEnd; to += step) {
                out[to] = 0;
                out[to + plane] = 0;
                out[to + 2 * plane] = 0;
            }
        }
    }
}
