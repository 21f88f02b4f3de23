package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.engine.Insight;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Budget;
import dev.saccade.media.BitDepth;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Trace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The outputs for one input record. Each repeats the frame's headers and says where the frame is. */
final class Reply {
    private final Wiring wiring;
    private final ProcessorContext<byte[], byte[]> context;
    private final int partition;
    private final long offset;
    private final long publishedMs;
    private final List<String> extras = new ArrayList<>();
    /** All of a frame's outputs share a timestamp, by which the sink finds a mask from its timings. */
    private long nowMs;

    private int bitDepth = BitDepth.UNKNOWN;

    Reply(Wiring wiring, ProcessorContext<byte[], byte[]> context, int partition, long offset, long publishedMs) {
        this.wiring = wiring;
        this.context = context;
        this.partition = partition;
        this.offset = offset;
        this.publishedMs = publishedMs;
    }

    void classes(String camera, FrameHeaders headers) {
        ModelInfo model = wiring.model();
        send(
                wiring.topics().classes(),
                camera,
                headers,
                Json.write(new ClassList(model.id(), model.classes(), model.colours())));
    }

    void segmented(String camera, FrameHeaders headers, Segmentation result, int bitDepth, @Nullable Insight insight) {
        this.bitDepth = bitDepth;
        send(wiring.topics().masks(), camera, headers, result.maskPng());
        if (result.confidencePng() != null) {
            send(wiring.topics().confidence(), camera, headers, result.confidencePng());
            extras.add(wiring.topics().confidence());
        }
        if (insight != null) {
            send(wiring.topics().trace(), camera, headers, Json.write(trace(insight)));
            extras.add(wiring.topics().trace());
        }
        timings(camera, headers, Timings.Status.SEGMENTED, result);
    }

    private static Trace trace(Insight insight) {
        float width = insight.grid().width();
        float height = insight.grid().height();
        Box question = insight.question();
        return new Trace(
                insight.looks().stream()
                        .map(box -> List.of(
                                box.left() / width, box.top() / height, box.width() / width, box.height() / height))
                        .toList(),
                insight.regionsPng(),
                insight.confidencePng(),
                insight.agePng(),
                question == null ? null : List.of((question.left() + 0.5f) / width, (question.top() + 0.5f) / height),
                insight.hints().stream()
                        .map(hint -> new HintRecord(hint.id(), null, hint.x(), hint.y(), hint.label(), false))
                        .toList());
    }

    void skipped(String camera, FrameHeaders headers) {
        timings(camera, headers, Timings.Status.SKIPPED, null);
    }

    void rejected(String camera, FrameHeaders headers, IllegalArgumentException why) {
        send(
                wiring.topics().rejects(),
                camera,
                headers,
                Json.write(new Reject(
                        camera,
                        String.valueOf(why.getMessage()),
                        wiring.topics().frames(),
                        partition,
                        offset)));
        timings(camera, headers, Timings.Status.REJECTED, null);
    }

    private void timings(String camera, FrameHeaders headers, Timings.Status status, @Nullable Segmentation result) {
        Budget budget = wiring.settings().budgetOf(camera);
        Map<String, Double> stages = new LinkedHashMap<>();
        if (result != null) {
            result.stagesMs().forEach((stage, ms) -> stages.put(stage.name().toLowerCase(Locale.ROOT), rounded(ms)));
        }
        Timings timings = new Timings(
                camera,
                Objects.requireNonNull(headers.frame()),
                status,
                partition,
                offset,
                budget.toString(),
                budget instanceof Budget.Time time ? time.milliseconds() : null,
                result == null ? 0 : rounded(result.totalMs()),
                (double) Math.max(0, now() - publishedMs),
                result == null ? 0 : rounded(result.observed()),
                result == null ? 0 : result.samples(),
                result == null ? 0 : result.polishSteps(),
                stages);
        send(wiring.topics().timings(), camera, headers, Json.write(timings));
        wiring.listener().accept(timings);
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }

    private long now() {
        if (nowMs == 0) {
            nowMs = wiring.clock().millis();
        }
        return nowMs;
    }

    private void send(String topic, String camera, FrameHeaders frame, byte[] value) {
        Headers headers = frame.write();
        FrameHeaders.put(headers, FrameHeaders.SOURCE_PARTITION, partition);
        FrameHeaders.put(headers, FrameHeaders.SOURCE_OFFSET, offset);
        FrameHeaders.put(headers, FrameHeaders.MODEL, wiring.model().id());
        FrameHeaders.put(headers, FrameHeaders.BIT_DEPTH, bitDepth == BitDepth.UNKNOWN ? null : bitDepth);
        if (topic.equals(wiring.topics().timings()) && !extras.isEmpty()) {
            FrameHeaders.put(
                    headers,
                    Trace.EXTRAS,
                    extras.stream()
                            .map(name -> name.substring(name.lastIndexOf('.') + 1))
                            .collect(Collectors.joining(",")));
        }
        context.forward(new Record<>(camera.getBytes(UTF_8), value, now(), headers), topic);
    }
}
