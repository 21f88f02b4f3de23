package dev.saccade.cli.service;

import dev.saccade.protocol.JsonFrames;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read frames that are JSON. */
final class JsonOptions {
    @Option(
            names = "--json-image",
            paramLabel = "POINTER",
            description = "Where a frame that is JSON has its image, in base64 or as a data URL; such as /image.")
    @Nullable
    String image;

    @Option(
            names = "--json-camera",
            paramLabel = "POINTER",
            description = "Where it has its camera's id (default: the record's key).")
    @Nullable
    String camera;

    @Option(
            names = "--json-time",
            paramLabel = "POINTER",
            description = "Where it has its capture time: ISO 8601 with a zone, or a number since 1970 in any unit.")
    @Nullable
    String time;

    JsonFrames frames() {
        return new JsonFrames(image, camera, time);
    }
}
