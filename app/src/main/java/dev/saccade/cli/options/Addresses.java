package dev.saccade.cli.options;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Addresses to listen on. */
public final class Addresses {
    public static final String LOOPBACK = "127.0.0.1";

    private Addresses() {}

    /** Reads {@code PORT} as loopback, or {@code HOST:PORT}. */
    public static InetSocketAddress parse(String option, String text) {
        Matcher matcher = Pattern.compile("(?:(.+):)?(\\d{1,5})").matcher(text.strip());
        if (!matcher.matches()) {
            throw new IllegalArgumentException(
                    option + " takes a port, or a host and a port such as 0.0.0.0:9100, not '" + text + "'");
        }
        return new InetSocketAddress(
                Objects.requireNonNullElse(matcher.group(1), LOOPBACK),
                Converters.within(option + "'s port", Integer.parseInt(matcher.group(2)), 0, 65_535));
    }

    /** Checks that a loopback port is free, and returns it; 0 finds any. */
    public static int free(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on port " + port + "; choose another with --port", e);
        }
    }
}
