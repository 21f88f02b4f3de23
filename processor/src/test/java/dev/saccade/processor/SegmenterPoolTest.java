package dev.saccade.processor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.InferenceExecutor;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SegmenterPoolTest {
    @Test
    @Timeout(60)
    void closingWaitsForABorrowedSegmenter() throws InterruptedException {
        try (Network network = OnnxNetwork.bundled(Compute.ONE_CORE)) {
            SegmenterPool pool = new SegmenterPool(network, Settings.DEFAULT, 2, new InferenceExecutor(1));
            Thread closer = new Thread(pool::close);
            pool.borrow(segmenter -> {
                closer.start();
                while (closer.isAlive() && closer.getState() != Thread.State.WAITING) {
                    Thread.onSpinWait();
                }
                assertThat(closer.isAlive()).isTrue();
            });
            closer.join();
        }
    }
}
