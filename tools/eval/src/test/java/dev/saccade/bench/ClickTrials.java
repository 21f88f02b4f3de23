package dev.saccade.bench;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.probe.Budget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clicks once on each labelled object of a clip, in every twentieth frame, and scores the pixels that the correction changes.
 *
 * @param delay frames between the click and the hint's arrival
 * @param stride one frame in this many is segmented, as under {@code --fps}
 */
record ClickTrials(Path clip, int delay, int stride) {
    private static final Budget BUDGET = Budget.parse("auto");

    /** A smaller object is a speck of noise in the labels, or barely in view. */
    private static final int MIN_PIXELS = 600;

    /** In percent. */
    record Score(double iou, double background, double backgroundAfter) {}

    List<Score> run(Segmenter segmenter, int classes) throws IOException {
        List<byte[]> images = new ArrayList<>();
        try (Stream<Path> files = Files.list(clip.resolve("images"))) {
            for (Path file : files.sorted().toList()) {
                images.add(Files.readAllBytes(file));
            }
        }
        ObjectTracks truth = ObjectTracks.read(clip.resolve("labels"));
        CameraState camera = new CameraState("study");
        Map<Integer, byte[]> masks = new TreeMap<>();
        Map<Integer, byte[]> states = new TreeMap<>();
        long[] counts = new long[classes];
        for (int frame = 0; frame < images.size(); frame += stride) {
            Segmentation result = segmenter.segment(camera, images.get(frame), BUDGET);
            masks.put(frame, result.labels());
            int[] pixels = result.countPixels();
            Arrays.setAll(counts, label -> counts[label] + pixels[label]);
            if (Math.floorMod(frame - 10, 20) < stride && frame + delay + 10 < images.size()) {
                states.put(frame, camera.toBytes());
            }
        }
        int rarest = IntStream.range(0, classes)
                .boxed()
                .min(Comparator.comparingLong(label -> counts[label]))
                .orElseThrow();
        List<Score> scores = new ArrayList<>();
        states.forEach((frame, state) -> {
            for (ObjectTracks.Track track : truth.separateObjects(frame, MIN_PIXELS, delay + 5)) {
                CameraState fork = CameraState.fromBytes(state);
                int later = frame + stride;
                for (; later <= frame + delay; later += stride) {
                    segmenter.segment(fork, images.get(later), BUDGET);
                }
                fork.addHint(Hint.of("click", rarest, track.x(), track.y()), delay / stride);
                Tally tally = new Tally();
                for (; later < images.size(); later += stride) {
                    // Once the hint has ended, the masks are those without it.
                    byte[] mask = fork.hints().isEmpty()
                            ? masks.get(later)
                            : segmenter.segment(fork, images.get(later), BUDGET).labels();
                    tally.add(mask, masks.get(later), rarest, track.pixels(later));
                }
                scores.add(tally.score());
            }
        });
        return scores;
    }

    /** Means over the frames with the object, and the worst of those without it. Other objects count as background. */
    private static final class Tally {
        private final DoubleSummaryStatistics iou = new DoubleSummaryStatistics();
        private final DoubleSummaryStatistics background = new DoubleSummaryStatistics();
        private double backgroundAfter;

        void add(byte[] mask, byte[] uncorrected, int label, BitSet object) {
            int right = 0;
            int wrong = 0;
            for (int at = 0; at < mask.length; at++) {
                right += object.get(at) && (mask[at] & 255) == label ? 1 : 0;
                wrong += !object.get(at) && mask[at] != uncorrected[at] ? 1 : 0;
            }
            double changed = 100.0 * wrong / (mask.length - object.cardinality());
            if (object.isEmpty()) {
                backgroundAfter = Math.max(backgroundAfter, changed);
            } else {
                iou.accept(100.0 * right / (object.cardinality() + wrong));
                background.accept(changed);
            }
        }

        Score score() {
            return new Score(iou.getAverage(), background.getAverage(), backgroundAfter);
        }
    }
}
