package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.media.ImageHeader;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FrameImage;
import dev.saccade.sink.output.Results;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ViewerStateTest {
    private static final byte[] PNG = Results.png(8, 8, 1);

    private final AtomicLong clock = new AtomicLong();
    private final ViewerState state = new ViewerState(clock::get);
    private final Snapshots snapshots = state.snapshots();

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
        snapshots.request("", false);
        byte[] large = new byte[3 << 20];
        for (int camera = 0; camera < 100; camera++) {
            send("camera" + camera, large, PNG);
        }
        long bytes = 0;
        for (int camera = 0; camera < 100; camera++) {
            bytes += snapshots
                    .await("camera" + camera, 0, Duration.ZERO)
                    .map(snapshot -> snapshot.image().length)
                    .orElse(0);
        }
        assertThat(bytes).isBetween(Snapshots.MAX_BYTES - large.length, Snapshots.MAX_BYTES);
        assertThat(snapshots.await("camera99", 0, Duration.ZERO)).isPresent();
        assertThat(state.partitionOf("camera0")).contains(0);
    }

    @Test
    void imagesAreFetchedOnlyForTheCamerasThatAPageShowsAlsoAfterTheirLastFrame() throws InterruptedException {
        List<String> fetched = new ArrayList<>();
        Runnable oneFrameEach = () -> List.of("door", "yard")
                .forEach(camera -> state.accept(Results.of(
                        camera,
                        "",
                        7,
                        Timings.Status.SEGMENTED,
                        7,
                        7,
                        false,
                        () -> {
                            fetched.add(camera);
                            return Optional.of(new FrameImage.File(PNG));
                        },
                        PNG)));
        oneFrameEach.run();
        state.overview("door");
        snapshots.catchUp();
        assertThat(fetched).isEmpty();

        snapshots.request("door", true);
        snapshots.catchUp();
        snapshots.catchUp();
        assertThat(snapshots.await("door", 0, Duration.ZERO).orElseThrow().frame())
                .isEqualTo(7);
        oneFrameEach.run();
        assertThat(fetched).containsExactly("door", "door");

        clock.addAndGet(Duration.ofSeconds(3).toNanos());
        oneFrameEach.run();
        assertThat(snapshots.areShown()).isFalse();
        assertThat(fetched).hasSize(2);
    }

    @Test
    void aMaskWhoseImageIsGoneIsStillShown() throws InterruptedException {
        send("door", null, PNG);
        snapshots.request("door", false);
        snapshots.catchUp();
        assertThat(snapshots.await("door", 0, Duration.ZERO).orElseThrow().mask())
                .isEqualTo(PNG);
    }

    @Test
    void aCameraIsListedFromTheFileOrItsStatusUntilItIsRemoved() {
        state.setSite(Map.of("door", Map.of()));
        state.accept(new CameraStatus("yard", CameraStatus.State.FAILED, "refused", null, 0));
        assertThat(state.overview("").cameras())
                .map(camera -> camera.id() + " "
                        + (camera.connection() == null
                                ? ""
                                : camera.connection().reason()))
                .containsExactly("door ", "yard refused");
        send("door", PNG, PNG);
        state.setSite(Map.of());
        // A result that was on its way does not bring the camera back.
        send("door", PNG, PNG);
        clock.addAndGet(Duration.ofSeconds(16).toNanos());
        assertThat(state.overview("").cameras())
                .singleElement()
                .matches(camera -> camera.id().equals("yard") && camera.connection() == null);
        state.setSite(Map.of("door", Map.of()));
        assertThat(state.admit("door")).isTrue();
    }

    @Test
    void aCameraLosesItsSignalAfterTenSilentSeconds() {
        send("door", PNG, PNG);
        clock.addAndGet(Duration.ofSeconds(9).toNanos());
        assertThat(state.hasSignal("door")).isTrue();
        clock.addAndGet(Duration.ofSeconds(2).toNanos());
        assertThat(state.hasSignal("door")).isFalse();
    }

    @Test
    void anOmittedPacketEndsACameraAndIsNotCounted() {
        send("door", PNG, PNG);
        for (String camera : List.of("door", "yard")) {
            state.accept(Results.of(camera, "", 1, Timings.Status.OMITTED, 1, 1, true, Optional::empty, null));
        }
        assertThat(state.overview("door").cameras()).singleElement().matches(ViewerState.Status::ended);
        assertThat(state.overview("door").timings()).hasSize(1);
    }

    @Test
    void aVeryLargeFileIsScaledDownWithItsMask() throws InterruptedException {
        byte[] wide = Results.png(2560, 100, 1);
        send("wide", Arrays.copyOf(wide, 5 << 20), Arrays.copyOf(wide, 3 << 20));
        snapshots.request("wide", true);
        snapshots.catchUp();
        Snapshots.Snapshot snapshot = snapshots.await("wide", 0, Duration.ZERO).orElseThrow();
        assertThat(ImageHeader.read(snapshot.image())).isEqualTo(new ImageHeader(true, 1280, 50));
        assertThat(ImageHeader.read(snapshot.mask())).isEqualTo(new ImageHeader(false, 1280, 50));
    }
}
