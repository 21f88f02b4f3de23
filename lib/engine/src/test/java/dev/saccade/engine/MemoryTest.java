package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.pipeline.EngineCore;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The memory bounds that {@link Segmenter} and {@link CameraState} state. */
class MemoryTest {
    private final ManualExecutor background = new ManualExecutor();

    private Segmenter segmenter(FakeNetwork network) {
        return new Segmenter(
                network,
                Settings.DEFAULT,
                new InferenceThreads(background, 1),
                true,
                new PriceController(),
                network.clock::get,
                warning -> {});
    }

    /** The bytes in all primitive arrays that can be reached from an object, which is nearly all of its heap. */
    private static long heapBytes(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> todo = new ArrayDeque<>(List.of(root));
        long bytes = 0;
        while (!todo.isEmpty()) {
            Object next = todo.pop();
            if (!seen.add(next)) {
                continue;
            }
            Class<?> element = next.getClass().getComponentType();
            if (element != null && element.isPrimitive()) {
                bytes += (long) Array.getLength(next)
                        * Map.of("long", 8, "double", 8, "int", 4, "float", 4, "short", 2)
                                .getOrDefault(element.getName(), 1);
            } else {
                children(next).filter(Objects::nonNull).forEach(todo::push);
            }
        }
        return bytes;
    }

    private static Stream<?> children(Object parent) {
        if (parent instanceof Object[] array) {
            return Arrays.stream(array);
        } else if (parent instanceof Collection<?> collection) {
            return collection.stream();
        } else if (parent instanceof Map<?, ?> map) {
            return map.values().stream();
        } else if (parent instanceof Optional<?> optional) {
            return optional.stream();
        } else if (parent instanceof FutureTask<?> task) {
            return task.isDone() && !task.isCancelled() ? Stream.of(resultOf(task)) : Stream.empty();
        } else if (!parent.getClass().getName().startsWith("dev.saccade.")) {
            return Stream.empty();
        }
        return Arrays.stream(parent.getClass().getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(field -> read(field, parent));
    }

    private static Object resultOf(Future<?> task) {
        try {
            return task.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }

    private static Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    @ParameterizedTest
    @CsvSource({"128, 128, 120", "480, 360, 14", "4000, 3000, 7"})
    void workspacesStayWithinTheirLimitWhateverTheFrameSizes(int width, int height, int sizes) {
        try (Segmenter segmenter = segmenter(new FakeNetwork(Panorama.SIZE, 2))) {
            for (int i = 0; i < sizes; i++) {
                Size size = new Size(width + i, height);
                CameraState camera = new CameraState("test");
                byte[] bgr = new byte[3 * size.area()];
                // With three frames, a background probe is fused, and leaves its buffers in the workspace.
                for (int frame = 0; frame < (width == 480 ? 3 : 1); frame++) {
                    segmenter.segment(camera, size, bgr, Budget.parse("5ms"));
                    if (!background.isIdle()) {
                        background.runNext();
                    }
                }
            }
            assertThat(heapBytes(segmenter))
                    .isBetween(EngineCore.MAX_WORKSPACE_BYTES / 8, EngineCore.MAX_WORKSPACE_BYTES);
        }
    }

    @Test
    void soDoThoseWithDetail() {
        try (Segmenter segmenter =
                segmenter(new FakeNetwork(FakeNetwork.describe(2).detail(2).build()))) {
            for (int i = 0; i < 10; i++) {
                Size size = new Size(960 + 8 * i, 720);
                CameraState camera = new CameraState("test");
                segmenter.segment(camera, size, new byte[3 * size.area()], new Budget.Full());
                assertThat(heapBytes(camera)).isLessThan(16L * camera.toBytes().length);
            }
            assertThat(heapBytes(segmenter))
                    .isBetween(EngineCore.MAX_WORKSPACE_BYTES / 8, EngineCore.MAX_WORKSPACE_BYTES);
        }
    }

    @Test
    void aCameraAtItsLargestIsWithinSixteenTimesItsStoredSize() {
        FakeNetwork network = new FakeNetwork(new Size(64, 64), 2);
        network.wholeFrameMs = 1000;
        Size size = new Size(128, 96);
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = segmenter(network)) {
            // A blank view stores the fewest bytes. The hints' history fills, and a finished probe is left uncollected.
            for (int frame = 0; frame < CameraState.HINT_HISTORY_FRAMES + 5; frame++) {
                byte[] flickering = new byte[3 * size.area()];
                Arrays.fill(flickering, (byte) (100 + 20 * (frame % 2)));
                segmenter.segment(camera, size, flickering, Budget.parse("5ms"), frame * Panorama.LONG_GAP_NANOS);
                if (!background.isIdle()) {
                    background.runNext();
                }
            }
            assertThat(camera.history().temporalState().orElseThrow().probes().pending())
                    .isPresent();
            assertThat(heapBytes(camera)).isLessThan(16L * camera.toBytes().length);
        }
    }

    @Test
    void aCameraWhoseFirstFrameFailedHoldsNothing() {
        Network failing = new Network() {
            @Override
            public ModelInfo info() {
                return FakeNetwork.describe(2).build();
            }

            @Override
            public Runner runner() {
                return request -> {
                    throw new ModelException("out of order");
                };
            }
        };
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(failing, Settings.DEFAULT)) {
            assertThatThrownBy(() -> segmenter.segment(camera, Panorama.SIZE, Panorama.at(0), new Budget.Full()))
                    .hasMessage("out of order");
        }
        assertThat(heapBytes(camera)).isLessThan(1000);
    }

    @Test
    void aCameraThatIsDroppedWithAProbePendingIsFreed() {
        try (Segmenter segmenter = segmenter(new FakeNetwork(Panorama.SIZE, 2))) {
            TemporalState temporal = trackWithPendingProbe(segmenter);
            WeakReference<Object> belief = new WeakReference<>(temporal.belief());
            WeakReference<Object> pending =
                    new WeakReference<>(temporal.probes().pending().orElseThrow());
            temporal = null;
            // The segmenter keeps the last frame's belief, for trace(), until its next frame.
            segmenter.segment(new CameraState("next"), Panorama.SIZE, Panorama.at(0), new Budget.Full());
            System.gc();
            assertThat(background.isIdle()).isFalse();
            assertThat(belief.get()).isNull();
            assertThat(pending.get()).isNull();
        }
    }

    private static TemporalState trackWithPendingProbe(Segmenter segmenter) {
        CameraState camera = new CameraState("dropped");
        for (int frame = 0; frame < 2; frame++) {
            segmenter.segment(
                    camera, Panorama.SIZE, Panorama.at(frame), Budget.parse("5ms"), frame * Panorama.LONG_GAP_NANOS);
        }
        return camera.history().temporalState().orElseThrow();
    }
}
