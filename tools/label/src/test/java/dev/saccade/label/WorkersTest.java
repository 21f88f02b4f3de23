package dev.saccade.label;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Stills;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkersTest {
    private static final List<Integer> ITEMS = IntStream.range(0, 200).boxed().toList();

    private static Workers workers(int threads) {
        return new Workers(threads, new ProgressLine() {
            @Override
            public void show(Supplier<String> text) {}

            @Override
            public void clear() {}
        });
    }

    @Test
    void aMaskDependsOnNeitherTheOrderNorTheThreads(@TempDir Path folder) throws Exception {
        for (int i = 0; i < 6; i++) {
            Stills.write(new Drive(i, i % 2 == 0 ? 160 : 128, 96).at(i), folder, i);
        }
        List<Path> files = new ArrayList<>(ImageFiles.list(folder.resolve("images")));
        Map<Path, String> alone = masksOf(files, 1, Compute.ONE_CORE);
        Collections.reverse(files);
        assertThat(alone.values()).hasSize(6).doesNotHaveDuplicates();
        assertThat(masksOf(files, 3, new Compute(2, /* cuda= */ false))).isEqualTo(alone);
    }

    private static Map<Path, String> masksOf(List<Path> files, int threads, Compute compute) throws Exception {
        Map<Path, String> digests = new HashMap<>();
        try (OnnxNetwork network = OnnxNetwork.bundled(compute);
                PhotographSegmenter segmenter = new PhotographSegmenter(network, /* detail= */ true, 1L << 30);
                Workers workers = workers(threads)) {
            workers.forEach(
                    "",
                    files,
                    segmenter::segment,
                    (file, result) -> digests.put(file, Digest.of(((PhotographSegmenter.Mask) result).png())));
        }
        return digests;
    }

    @Test
    void resultsComeInOrderAndWorkOverTheMemoryLimitRunsAlone() throws Exception {
        MemoryLimit limit = new MemoryLimit(100 << 20);
        AtomicInteger running = new AtomicInteger();
        List<Integer> results = new ArrayList<>();
        try (Workers workers = workers(4)) {
            workers.forEach(
                    "",
                    ITEMS,
                    item -> limit.holding(1L << 30, () -> {
                        assertThat(running.incrementAndGet()).isOne();
                        Thread.sleep(1);
                        running.decrementAndGet();
                        return item;
                    }),
                    (item, result) -> results.add(result));
        }
        assertThat(results).isEqualTo(ITEMS);
    }

    @Test
    void aFailureToWriteEndsTheWork() {
        AtomicInteger started = new AtomicInteger();
        try (Workers workers = workers(2)) {
            assertThatThrownBy(() -> workers.forEach("", ITEMS, item -> started.incrementAndGet(), (item, result) -> {
                        throw new IOException("No space left on device");
                    }))
                    .hasMessage("No space left on device");
        }
        assertThat(started.get()).isLessThan(ITEMS.size());
    }

    @Test
    void progressGivesTheRateAndTheTimeLeft() {
        assertThat(Workers.progressLine("Segmenting", 500, 100_000, 20_000_000_000L))
                .isEqualTo("Segmenting: 500 of 100000, 25.0 a second, 1:06:20 left");
    }
}
