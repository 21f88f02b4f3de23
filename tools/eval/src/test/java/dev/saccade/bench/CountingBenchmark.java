package dev.saccade.bench;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.Zone;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.image.MaskRuns;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Counts the classes of a 1080p mask, in the whole frame and in three zones that each cover a quarter of it. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class CountingBenchmark {
    private static final Size SIZE = new Size(1920, 1080);

    /** A JPEG or PNG file, which is stretched to 1080p; by default a generated street. */
    @Param("")
    public String image;

    private final List<Zone> zones = List.of(
            Zone.of(0, 0.5, 0.5, 0.5, 0.5, 1, 0, 1),
            Zone.of(0.5, 0.5, 1, 0.5, 1, 1, 0.5, 1),
            Zone.of(0.4, 0.5, 0.6, 0.5, 0.9, 1, 0.1, 1));
    private final LabelRuns runs = new LabelRuns(SIZE);
    private Segmentation result;

    @Setup
    public void segment() throws IOException {
        try (Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
                Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            result = segmenter.segment(new CameraState("bench"), SIZE, pixels(), Budget.parse("auto"));
        }
        byte[] labels = result.labels();
        for (int y = 0; y < SIZE.height(); y++) {
            int start = y * SIZE.width();
            int[] row = IntStream.rangeClosed(1, SIZE.width())
                    .filter(end -> end == SIZE.width() || labels[start + end] != labels[start + end - 1])
                    .map(end -> LabelRuns.run(end, labels[start + end - 1]))
                    .toArray();
            runs.setRow(y, row, 0, row.length);
        }
    }

    private byte[] pixels() throws IOException {
        if (image.isEmpty()) {
            return new Drive(1, SIZE.width(), SIZE.height()).at(0).bgr();
        }
        BufferedImage stretched = new BufferedImage(SIZE.width(), SIZE.height(), BufferedImage.TYPE_3BYTE_BGR);
        stretched.createGraphics().drawImage(ImageIO.read(new File(image)), 0, 0, SIZE.width(), SIZE.height(), null);
        return ((DataBufferByte) stretched.getRaster().getDataBuffer()).getData();
    }

    /** The engine's copy of the mask's runs is included, since it is made only for counting. */
    @Benchmark
    public void count(Blackhole sink) {
        sink.consume(new MaskRuns(runs).count());
        zones.forEach(zone -> sink.consume(result.countPixels(zone)));
    }
}
