package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.media.ImageHeader;
import dev.saccade.sink.output.Results;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ViewerStateTest {
    private static final byte[] PNG = Results.png(8, 8, 1);

    private final AtomicLong clock = new AtomicLong();
    private final ViewerState state = new ViewerState(clock::get);

    private void send(String camera, byte[] image, byte[] mask) {
        state.accept(Results.of(camera, "", 0, 0, false, image, mask));
    }

    @Test
    void aLargeFleetShowsASteadyListUntilItsCamerasFallSilent() {
        for (int i = 0; i < 3 * 500; i++) {
            send("camera" + i % 500, PNG, PNG);
        }
        assertThat(state.overview("").cameras())
                .hasSize(ViewerState.MAX_CAMERAS)
                .allMatch(camera -> camera.segmented() == 3);
        clock.addAndGet(Duration.ofMinutes(2).toNanos());
        send("new", PNG, PNG);
        assertThat(state.overview("").cameras())
                .hasSize(ViewerState.MAX_CAMERAS)
                .anyMatch(camera -> camera.id().equals("new"));
    }

    @Test
    void snapshotsStayWithinTheirMemoryAndHintsStillFindTheirPartition() throws InterruptedException {
        byte[] large = new byte[3 << 20];
        for (int camera = 0; camera < 100; camera++) {
            send("camera" + camera, large, PNG);
        }
        long bytes = 0;
        for (int camera = 0; camera < 100; camera++) {
            bytes += state.awaitSnapshot("camera" + camera, 0, Duration.ZERO)
                    .map(snapshot -> snapshot.image().length)
                    .orElse(0);
        }
        assertThat(bytes).isBetween(ViewerState.MAX_SNAPSHOT_BYTES - large.length, ViewerState.MAX_SNAPSHOT_BYTES);
        assertThat(state.awaitSnapshot("camera99", 0, Duration.ZERO)).isPresent();
        assertThat(state.partitionOf("camera0")).contains(0);
    }

    @Test
    void aVeryLargeFileIsScaledDownWithItsMask() throws InterruptedException {
        byte[] wide = Results.png(2560, 100, 1);
        send("wide", Arrays.copyOf(wide, 5 << 20), wide);
        ViewerState.Snapshot snapshot =
                state.awaitSnapshot("wide", 0, Duration.ZERO).orElseThrow();
        assertThat(ImageHeader.read(snapshot.image())).isEqualTo(new ImageHeader(true, 1280, 50));
        assertThat(ImageHeader.read(snapshot.mask())).isEqualTo(new ImageHeader(false, 1280, 50));
    }
}
