package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.state.CameraHistory;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MotionGateTest {
    private static final Size SIZE = new Size(480, 360);
    private static final Box STILL = new Box(20, 30, 40, 40);

    private final MethodRunner gate = new MotionGate(new BrightSquares());
    private final MethodRunner plain = Methods.plain(new BrightSquares());
    private final CameraHistory camera = new CameraHistory("gate");

    @AfterEach
    void close() {
        gate.close();
        plain.close();
    }

    /** The second size is scaled down, where a box's edges are rounded to the source's pixels. */
    @ParameterizedTest
    @CsvSource({"480, 360, 0", "854, 480, 200"})
    void aMovingObjectIsFollowedIntoTheCornerWithASmallBox(int width, int height, int toleratedPixels) {
        Size size = new Size(width, height);
        for (int step = 4; step >= 0; step--) {
            Box moving = new Box(width - 30 - 9 * step, height - 30 - 7 * step, 30, 30);
            byte[] image = BrightSquares.frame(size, 220, STILL, moving);
            FrameOutcome outcome = segment(gate, image);
            byte[] given = outcome.labels();
            byte[] expected = segment(plain, image).labels();
            assertThat(IntStream.range(0, given.length)
                            .filter(at -> given[at] != expected[at])
                            .count())
                    .isLessThanOrEqualTo(toleratedPixels);
            assertThat(outcome.observed()).isBetween(step == 4 ? 1 : 0.01, step == 4 ? 1 : 0.2);
        }
    }

    @Test
    void anUnchangedFrameRunsNoNetworkUnlessItIsAnotherCamerasOrAnotherSize() {
        byte[] image = BrightSquares.frame(SIZE, 220, STILL);
        FrameOutcome first = segment(gate, image);
        FrameOutcome second = segment(gate, image);
        assertThat(second.usedNoNetwork()).isTrue();
        assertThat(second.labels()).isEqualTo(first.labels());
        assertThat(segment(gate, BrightSquares.frame(new Size(30, 20), 220)).labels())
                .hasSize(600);
        segment(gate, image);
        assertThat(gate.segment(new CameraHistory("other"), image, OptionalLong.empty())
                        .observed())
                .isEqualTo(1);
    }

    @Test
    void aSlowChangeAddsUpUntilItIsSeen() {
        FrameOutcome last = segment(gate, BrightSquares.frame(SIZE, 110, STILL));
        for (int brightness = 114; brightness <= 146; brightness += 4) {
            last = segment(gate, BrightSquares.frame(SIZE, brightness, STILL));
        }
        assertThat(last.labels()[50 * SIZE.width() + 40]).isEqualTo((byte) 1);
    }

    private FrameOutcome segment(MethodRunner runner, byte[] image) {
        return runner.segment(camera, image, OptionalLong.empty());
    }
}
