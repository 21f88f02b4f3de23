package dev.saccade.net;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.nio.channels.UnresolvedAddressException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;

/** Says why a connection failed. A library's own message may quote the address, so none is ever passed on. */
public final class Causes {
    /** The peer stayed silent for too long. */
    public static final String TIMEOUT = "timeout: it sent nothing in time";

    private Causes() {}

    /** The cause of an error status, of HTTP or RTSP. */
    public static String ofStatus(int status) {
        return switch (status) {
            case 401 -> "the login was refused (401); check the user name and password";
            case 403 -> "the login is not allowed to see this (403)";
            case 404, 410 -> "not found (" + status + "); check the path";
            default -> "the server answered with status " + status;
        };
    }

    /** The cause of an exception from a network call. */
    public static String of(Throwable error) {
        List<Throwable> innermostFirst = new ArrayList<>();
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            innermostFirst.add(0, cause);
        }
        for (Throwable cause : innermostFirst) {
            if (cause instanceof Trust.Refusal) {
                return String.valueOf(cause.getMessage());
            } else if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return "unknown host";
            } else if (cause instanceof SocketTimeoutException
                    || cause instanceof TimeoutException
                    || cause instanceof HttpTimeoutException) {
                return TIMEOUT;
            } else if (cause instanceof WebSocketHandshakeException handshake) {
                return ofStatus(handshake.getResponse().statusCode());
            } else if (cause instanceof NoRouteToHostException) {
                return "no route to the host";
            }
        }
        if (innermostFirst.stream().anyMatch(ConnectException.class::isInstance)) {
            return "connection refused";
        } else if (innermostFirst.stream().anyMatch(Causes::isHandshakeFailure)) {
            return "the TLS handshake failed; does this port speak TLS 1.2 or later?";
        }
        return "the connection broke (" + innermostFirst.get(0).getClass().getSimpleName() + ")";
    }

    /** The JDK reports a peer that does not speak TLS at all by a message, with no class of its own. */
    private static boolean isHandshakeFailure(Throwable cause) {
        return cause instanceof SSLHandshakeException
                || String.valueOf(cause.getMessage()).contains("recognized SSL message");
    }
}
