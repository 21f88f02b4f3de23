package dev.saccade.cli;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FileOutput;
import dev.saccade.sink.output.LiveSettings;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A batch with no Kafka: a video or a folder of images to masks, timings and an overlay. */
public final class PlainLoop {
    private PlainLoop() {}

    /** Takes the source and the output folder. */
    public static void main(String[] args) throws IOException {
        Budget budget = Budget.parse("40%");
        String run = UUID.randomUUID().toString();
        try (Source source = Sources.IMAGES.open(List.of(args[0])).get(0);
                Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
                Segmenter segmenter = new Segmenter(network, Settings.DEFAULT);
                Output output = new FileOutput(
                        Path.of(args[1]), FileOutput.DEFAULT_OVERLAY_SIDE, LiveSettings.DEFAULT, folder -> {})) {
            ModelInfo model = network.info();
            ClassList classes = new ClassList(model.id(), model.classes(), model.colours());
            CameraState state = new CameraState("batch");
            long number = 0;
            for (SourceFrame frame = source.next(); frame != null; frame = source.next(), number++) {
                Segmentation result = segmenter.segment(state, frame.image(), budget);
                Timings timings = new Timings(
                        frame.camera(),
                        number,
                        Timings.Status.SEGMENTED,
                        0,
                        number,
                        budget.toString(),
                        null,
                        result.totalMs(),
                        0,
                        result.totalMs(),
                        result.observed(),
                        result.samples(),
                        result.polishSteps(),
                        Map.of(),
                        null,
                        List.of(),
                        false);
                FrameHeaders headers = new FrameHeaders(number, run, frame.captureNs(), false, null, false);
                output.accept(Result.of(timings, headers, frame.image(), result.maskPng(), classes));
            }
        }
    }
}
