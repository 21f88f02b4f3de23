package dev.saccade.engine.model;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a graph takes its image.
 *
 * @param planar true for NCHW, false for NHWC
 * @param batch the number of pictures that it must be given at once; 1 if it leaves that free
 * @param channels 1 or 3, or 0 if the graph leaves that free
 * @param fixed the only size it takes, if it takes only one
 */
record InputFormat(
        String name,
        OnnxJavaType type,
        boolean planar,
        int batch,
        int channels,
        @Nullable Size fixed) {
    /** Batches for inference seldom pass 32, and each picture of one costs its full time and memory. */
    private static final int MAX_BATCH = 64;

    static InputFormat of(OrtSession session) throws OrtException {
        Map<String, NodeInfo> inputs = session.getInputInfo();
        if (inputs.size() != 1) {
            throw new ModelException("the model must take one image, but takes " + inputs.keySet());
        }
        NodeInfo input = inputs.values().iterator().next();
        if (!(input.getInfo() instanceof TensorInfo tensor) || tensor.getShape().length != 4) {
            throw new ModelException("the model's input must be a tensor of NCHW or NHWC, but is " + input.getInfo());
        }
        long[] shape = tensor.getShape();
        boolean planar = isPlanar(shape);
        long channels = Math.max(0, shape[planar ? 1 : 3]);
        if (shape[0] > MAX_BATCH) {
            throw new ModelException("the model takes " + shape[0] + " pictures at once, and the limit is " + MAX_BATCH
                    + "; export it with a batch of 1");
        }
        if (channels == 2 || channels > 3) {
            throw new ModelException(
                    "the model must take images of one or three channels, but its input is " + Arrays.toString(shape));
        }
        if (!Set.of(OnnxJavaType.FLOAT, OnnxJavaType.FLOAT16, OnnxJavaType.UINT8)
                .contains(tensor.type)) {
            throw new ModelException("the model's input must be float32, float16 or uint8, but is " + tensor.type);
        }
        long height = shape[planar ? 2 : 1];
        long width = shape[planar ? 3 : 2];
        if ((height > 0) != (width > 0)) {
            throw new ModelException("the model's input " + Arrays.toString(shape)
                    + " fixes only one side; export it with both fixed or both free");
        }
        return new InputFormat(
                input.getName(),
                tensor.type,
                planar,
                (int) Math.max(1, shape[0]),
                (int) channels,
                height > 0 ? new Size((int) width, (int) height) : null);
    }

    /** An axis of 3 or 1 is the channels'. With every axis free it is the first, as in all of Optimum's exports. */
    private static boolean isPlanar(long[] shape) {
        for (int channels : new int[] {3, 1}) {
            if (shape[1] == channels || shape[3] == channels) {
                return shape[1] == channels;
            }
        }
        return shape[1] < 0 || shape[3] > 0;
    }

    long[] shape(Size size, int depth) {
        return planar
                ? new long[] {batch, depth, size.height(), size.width()}
                : new long[] {batch, size.height(), size.width(), depth};
    }
}
