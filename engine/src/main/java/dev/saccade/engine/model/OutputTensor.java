package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import dev.saccade.engine.image.Size;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** One output tensor as floats, with its axes told apart. */
record OutputTensor(Size size, int channels, boolean planar, boolean whole, float[] values) {
    /**
     * Copies a tensor. Axes of length 1 in front are batches; the class axis is the first or last of three.
     *
     * @param classes settles which it is when the input's shape does not; failing both, the input's layout does
     */
    static OutputTensor of(OnnxValue value, int classes, Size input, boolean planarInput) {
        if (!(value instanceof OnnxTensor tensor)) {
            throw new ModelException("the model's output is not a tensor");
        }
        long[] shape = tensor.getInfo().getShape();
        int first = 0;
        while (shape.length - first > 2 && shape[first] == 1) {
            first++;
        }
        int[] axes = Arrays.stream(shape, first, shape.length)
                .mapToInt(Math::toIntExact)
                .toArray();
        if (axes.length < 2 || axes.length > 3 || Math.min(axes[axes.length - 2], axes[axes.length - 1]) < 1) {
            throw new ModelException("the model's output " + Arrays.toString(shape) + " is not a map of classes");
        }
        OnnxJavaType type = tensor.getInfo().type;
        boolean whole = type != OnnxJavaType.FLOAT && type != OnnxJavaType.FLOAT16 && type != OnnxJavaType.DOUBLE;
        if (axes.length == 2) {
            return new OutputTensor(new Size(axes[1], axes[0]), 1, true, whole, floats(tensor));
        }
        double aspect = (double) input.width() / input.height();
        double misfitIfPlanar = Math.abs(Math.log(axes[2] / aspect / axes[1]));
        double misfitIfNot = Math.abs(Math.log(axes[1] / aspect / axes[0]));
        boolean planar;
        if (Math.max(misfitIfPlanar, misfitIfNot) < 0.2 && (axes[0] == classes) != (axes[2] == classes)) {
            planar = axes[0] == classes;
        } else {
            planar = misfitIfPlanar == misfitIfNot ? planarInput : axes[2] != 1 && misfitIfPlanar < misfitIfNot;
        }
        return planar
                ? new OutputTensor(new Size(axes[2], axes[1]), axes[0], true, whole, floats(tensor))
                : new OutputTensor(new Size(axes[1], axes[0]), axes[2], false, whole, floats(tensor));
    }

    private static float[] floats(OnnxTensor tensor) {
        OnnxJavaType type = tensor.getInfo().type;
        if (type == OnnxJavaType.FLOAT || type == OnnxJavaType.FLOAT16) {
            FloatBuffer buffer = tensor.getFloatBuffer();
            float[] values = buffer.hasArray() ? buffer.array() : new float[buffer.remaining()];
            if (!buffer.hasArray()) {
                buffer.get(values);
            }
            return values;
        }
        IntToDoubleFunction element = switch (type) {
            case INT64 -> tensor.getLongBuffer()::get;
            case INT32 -> tensor.getIntBuffer()::get;
            case DOUBLE -> tensor.getDoubleBuffer()::get;
            case UINT8, BOOL -> unsigned(tensor.getByteBuffer());
            default -> throw new ModelException("the model's output is of type " + type + ", which cannot be read");
        };
        float[] values = new float[Math.toIntExact(tensor.getInfo().getNumElements())];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) element.applyAsDouble(i);
        }
        return values;
    }

    private static IntToDoubleFunction unsigned(ByteBuffer bytes) {
        return i -> bytes.get(i) & 255;
    }

    /** What the values are, judged from an answer to a varied picture. */
    Scores.Kind kind() {
        boolean integers = true;
        boolean shares = true;
        for (float value : values) {
            if (Float.isNaN(value)) {
                throw new ModelException("the model's output holds NaN; check the card's \"mean\" and \"std\"");
            }
            integers &= value == Math.rint(value) && value >= 0;
            shares &= value >= 0 && value <= 1.001f;
        }
        // A sigmoid that saturates looks like ids, and must not be rounded later.
        if (channels == 1 && (whole || (integers && !shares))) {
            return Scores.Kind.IDS;
        }
        return shares ? Scores.Kind.PROBABILITIES : Scores.Kind.LOGITS;
    }

    /** The scores, with a plane for each class. One channel for more than two classes can only be ids. */
    Scores scores(Scores.Kind kind, int classes) {
        int area = size.area();
        if (channels == 1 && (kind == Scores.Kind.IDS || classes > 2)) {
            for (float id : values) {
                if (!(id >= 0 && id < classes && id == (int) id)) {
                    throw new ModelException("the model's one output channel holds " + id
                            + ", which is not the id of one of the card's " + classes + " classes");
                }
            }
            return new Scores(Scores.Kind.IDS, size, classes, values);
        }
        if (channels == 1) {
            float[] both = new float[2 * area];
            for (int at = 0; at < area; at++) {
                both[at] = kind == Scores.Kind.LOGITS ? 0 : 1 - values[at];
                both[area + at] = values[at];
            }
            return new Scores(kind, size, 2, both);
        }
        if (channels != classes) {
            throw new ModelException("the card names " + classes + " classes, but the model's output has " + channels);
        }
        return new Scores(kind, size, classes, planar ? values : planes());
    }

    private float[] planes() {
        float[] planes = new float[values.length];
        int area = size.area();
        for (int at = 0, from = 0; at < area; at++) {
            for (int channel = 0; channel < channels; channel++) {
                planes[channel * area + at] = values[from++];
            }
        }
        return planes;
    }
}
