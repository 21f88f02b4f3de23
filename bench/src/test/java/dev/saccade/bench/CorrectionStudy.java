package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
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
import org.junit.jupiter.api.Test;

/**
 * Clicks once on each labelled object of a clip, at regular frames, and scores the pixels that the correction changes. It
 * is no test, and runs only when named: see docs/benchmarks.md.
 */
class CorrectionStudy {
    private static final Budget BUDGET = Budget.parse("auto");

    /** A smaller object is a speck of noise in the labels, or barely in view. */
    private static final int MIN_PIXELS = 600;

    /** Frames between the click and the hint's arrival. */
    private static final int DELAY = Integer.getInteger("delay", 0);

    private record Score(double iou, double background, double backgroundAfter) {}

    @Test
    void oneClickOnEachObject() throws IOException {
        String card = System.getProperty("model");
        try (Network network = card == null
                        ? OnnxNetwork.bundled(Compute.ONE_CORE)
                        : OnnxNetwork.load(Path.of(card), Compute.ONE_CORE);
                Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            for (String clip : System.getProperty("clips").split(",", -1)) {
                List<Score> scores = study(segmenter, network.info().classes().size(), Path.of(clip));
                assertThat(scores).isNotEmpty();
                System.out.printf(
                        "%-16s %2d clicks, %2d within both targets: IoU %.1f, background %.2f%%, after it has gone %.2f%%%n",
                        Path.of(clip).getFileName(),
                        scores.size(),
                        scores.stream()
                                .filter(score ->
                                        score.iou() >= 60 && score.background() < 1 && score.backgroundAfter() < 1)
                                .count(),
                        scores.stream().mapToDouble(Score::iou).average().orElseThrow(),
                        scores.stream().mapToDouble(Score::background).average().orElseThrow(),
                        scores.stream()
                                .mapToDouble(Score::backgroundAfter)
                                .average()
                                .orElseThrow());
            }
        }
    }

    private static List<Score> study(Segmenter segmenter, int classes, Path clip) throws IOException {
        List<byte[]> images = new ArrayList<>();
        try (Stream<Path> files = Files.list(clip.resolve("images"))) {
            for (Path file : files.sorted().toList()) {
                images.add(Files.readAllBytes(file));
            }
        }
        ObjectTracks truth = ObjectTracks.read(clip.resolve("labels"));
        CameraState camera = new CameraState("study");
        List<byte[]> masks = new ArrayList<>();
        Map<Integer, byte[]> states = new TreeMap<>();
        long[] counts = new long[classes];
        for (int frame = 0; frame < images.size(); frame++) {
            Segmentation result = segmenter.segment(camera, images.get(frame), BUDGET);
            masks.add(result.labels());
            int[] pixels = result.countPixels();
            Arrays.setAll(counts, label -> counts[label] + pixels[label]);
            if (frame % Integer.getInteger("every", 20) == 10 && frame + DELAY + 10 < images.size()) {
                states.put(frame, camera.toBytes());
            }
        }
        int rarest = IntStream.range(0, classes)
                .boxed()
                .min(Comparator.comparingLong(label -> counts[label]))
                .orElseThrow();
        List<Score> scores = new ArrayList<>();
        states.forEach((frame, state) -> {
            for (ObjectTracks.Track track : truth.separateObjects(frame, MIN_PIXELS, DELAY + 5)) {
                CameraState fork = CameraState.fromBytes(state);
                images.subList(frame + 1, frame + 1 + DELAY).forEach(image -> segmenter.segment(fork, image, BUDGET));
                fork.addHint(Hint.of("click", rarest, track.x(), track.y()), DELAY);
                Tally tally = new Tally();
                for (int later = frame + 1 + DELAY; later < images.size(); later++) {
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
