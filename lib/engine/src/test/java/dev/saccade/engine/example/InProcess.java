package dev.saccade.engine.example;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Segments image files as one camera's frames, with no broker, and writes each mask beside its frame. */
public final class InProcess {
    private InProcess() {}

    public static void main(String[] files) throws IOException {
        try (Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
                Segmenter segmenter = new Segmenter(network, Settings.DEFAULT.withConfidence(true))) {
            segmenter.warmUp();
            CameraState camera = new CameraState("front");
            for (String file : files) {
                Segmentation result =
                        segmenter.segment(camera, Files.readAllBytes(Path.of(file)), Budget.parse("33ms"));
                Files.write(Path.of(file + ".mask.png"), result.maskPng());
                int middle = result.size().height() / 2 * result.size().width()
                        + result.size().width() / 2;
                System.out.printf(
                        "%s: %s ahead, %d/255 sure, in %.1f ms%n",
                        file,
                        network.info().classes().get(result.labels()[middle] & 255),
                        result.confidence()[middle] & 255,
                        result.totalMs());
            }
        }
    }
}
