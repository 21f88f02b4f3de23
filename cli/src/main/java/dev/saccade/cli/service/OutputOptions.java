package dev.saccade.cli.service;

import dev.saccade.cli.options.Addresses;
import dev.saccade.cli.options.Converters;
import dev.saccade.net.Trust;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Topics;
import dev.saccade.ros.Rosbridge;
import dev.saccade.sink.HintProducer;
import dev.saccade.sink.output.FileOutput;
import dev.saccade.sink.output.McapOutput;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.RosbridgeOutput;
import dev.saccade.sink.viewer.Viewer;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Where results go. */
final class OutputOptions {
    @Option(
            names = "--out",
            paramLabel = "DIR",
            description =
                    "For each camera's masks, timings and overlay video (default: saccade-out). An earlier run's files are kept.")
    @Nullable
    Path out;

    @Option(
            names = "--no-files",
            description = "Write no masks, timings or videos, which grow without end on a live camera.")
    boolean noFiles;

    @Option(
            names = "--no-overlay",
            description = "Write masks and timings, with no video. It saves most of the sink's CPU.")
    boolean noOverlay;

    @Option(
            names = "--overlay-size",
            paramLabel = "PIXELS",
            description = "The overlay video's longer side; a smaller frame keeps its size.")
    int overlaySide = FileOutput.DEFAULT_OVERLAY_SIDE;

    @Option(
            names = "--mcap",
            paramLabel = "FILE",
            description =
                    "Also write the results as ROS 2 messages (default: saccade.mcap in --out, if a source is MCAP).")
    @Nullable
    Path mcap;

    @Option(
            names = "--rosbridge",
            paramLabel = "ws://HOST:PORT",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Also publish the results to a robot.")
    @Nullable
    String rosbridge;

    @Option(
            names = "--rosbridge-cert",
            paramLabel = "FILE",
            description = "A certificate to trust for --rosbridge wss://: the robot's own, or its authority's.")
    List<Path> rosbridgeCertificates = new ArrayList<>();

    @Option(names = "--no-viewer", description = "Serve no web page.")
    boolean noViewer;

    @Option(
            names = "--viewer",
            paramLabel = "[HOST:]PORT",
            description = "Where the page is served. If the port is busy, another is taken.")
    String address = "8420";

    @Option(
            names = "--viewer-token",
            paramLabel = "TOKEN",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Needed beyond loopback. SACCADE_VIEWER_TOKEN keeps it off the command line.")
    @Nullable
    String token;

    @Option(
            names = "--viewer-name",
            paramLabel = "HOST",
            split = ",",
            description = "A host name by which the page may be reached.")
    Set<String> names = new HashSet<>();

    /** Open outputs, whether the page wants a trace just now, and whether any output wants the frames' images. */
    record Opened(List<Output> outputs, BooleanSupplier wantsTrace, BooleanSupplier wantsImages) {}

    Path folder() {
        return Objects.requireNonNullElse(out, Path.of("saccade-out"));
    }

    /** Whether anything here takes the confidence topic. */
    boolean speaksRos() {
        return mcap != null || rosbridge != null;
    }

    /** {@code connection} is asked for only when a hint is given, so the broker need not be up yet. */
    Opened open(Summary summary, Supplier<Connection> connection, Topics topics, PrintWriter announce) {
        Converters.within(
                "--overlay-size, in pixels,", overlaySide, FileOutput.MIN_OVERLAY_SIDE, FileOutput.MAX_OVERLAY_SIDE);
        List<Output> outputs = new ArrayList<>();
        if (!noFiles) {
            outputs.add(new FileOutput(folder(), noOverlay ? FileOutput.NO_OVERLAY : overlaySide, summary::wroteTo));
        }
        if (mcap != null) {
            outputs.add(new McapOutput(mcap, summary::wroteTo));
        }
        if (rosbridge != null) {
            outputs.add(new RosbridgeOutput(
                    Rosbridge.address(rosbridge), Trust.of(rosbridgeCertificates, "--rosbridge-cert")));
        }
        outputs.add(summary);
        boolean everyImage = outputs.stream().anyMatch(Output::needsEveryImage);
        if (noViewer) {
            return new Opened(outputs, () -> false, () -> everyImage);
        }
        Viewer viewer = new Viewer(
                new Viewer.Access(Addresses.parse("--viewer", address), names, token),
                new HintProducer(connection, topics.hints()));
        announce.println("Viewer    " + viewer.url());
        outputs.add(viewer);
        return new Opened(outputs, viewer::wantsTrace, () -> everyImage || viewer.wantsImages());
    }
}
