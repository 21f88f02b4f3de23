package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.TensorInfo;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/** One output tensor as floats, with its axes told apart. The array may be longer. */
record OutputTensor(Size size, int channels, boolean planar, boolean whole, float[] values) {
    /**
     * Names a tensor's axes. Axes of length 1 in front are batches; the class axis is the first or last of three.
     *
     * @param classes settles which it is when the input's shape does not; failing both, the input's layout does
     */
    static OutputTensor of(TensorInfo info, float[] values, int classes, Size input, boolean planarInput) {
        long[] shape = info.getShape();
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
        OnnxJavaType type = info.type;
        boolean whole = type != OnnxJavaType.FLOAT && type != OnnxJavaType.FLOAT16 && type != OnnxJavaType.DOUBLE;
        if (axes.length == 2) {
            return new OutputTensor(new Size(axes[1], axes[0]), 1, true, whole, values);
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
                ? new OutputTensor(new Size(axes[2], axes[1]), axes[0], true, whole, values)
                : new OutputTensor(new Size(axes[1], axes[0]), axes[2], false, whole, values);
    }

    /** What the values are, judged from an answer to a varied picture. */
    Scores.Kind kind() {
        boolean integers = true;
        boolean shares = true;
        for (int at = 0; at < channels * size.area(); at++) {
            float value = values[at];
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
            for (int at = 0; at < area; at++) {
                float id = values[at];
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
        float[] planes = new float[channels * size.area()];
        int area = size.area();
        for (int at = 0, from = 0; at < area; at++) {
            for (int channel = 0; channel < channels; channel++) {
                planes[channel * area + at] = values[from++];
            }
        }
        return planes;
    }
}
