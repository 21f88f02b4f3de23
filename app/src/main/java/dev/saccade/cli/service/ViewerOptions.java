package dev.saccade.cli.service;

import dev.saccade.cli.options.Addresses;
import dev.saccade.sink.viewer.Viewer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Where the page is served, and to whom. */
final class ViewerOptions {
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

    Viewer.Access access() {
        return new Viewer.Access(Addresses.parse("--viewer", address), names, token);
    }
}
