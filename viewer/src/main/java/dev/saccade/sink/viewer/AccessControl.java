package dev.saccade.sink.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which requests are served. A page on another site can make a browser send requests here (cross-site request
 * forgery), even under that site's own host name (DNS rebinding).
 */
final class AccessControl {
    private static final Pattern ADDRESS = Pattern.compile("localhost|\\d+(\\.\\d+){3}|\\[[\\p{XDigit}:.]+]");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

    private static final Pattern BASIC =
            Pattern.compile("(?i)Basic +((?:[a-z0-9+/]{4}){0,256}(?:[a-z0-9+/]{2}==|[a-z0-9+/]{3}=)?)");

    private final boolean loopback;
    private final Set<String> names;
    private final @Nullable String token;

    AccessControl(boolean loopback, Set<String> names, @Nullable String token) {
        if (!loopback && token == null) {
            throw new IllegalArgumentException(
                    "a viewer that listens beyond loopback needs a token; set SACCADE_VIEWER_TOKEN");
        }
        if (token != null && !token.matches("[!-~]{16,256}")) {
            throw new IllegalArgumentException("the viewer's token must be 16 to 256 ASCII characters, with no spaces");
        }
        this.loopback = loopback;
        this.names = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
        this.token = token;
    }

    /** Whether the request is addressed to this server by a name that it knows, and comes from its own page. */
    boolean isSameOrigin(com.sun.net.httpserver.Headers headers) {
        String host = Objects.toString(headers.getFirst("Host"), "").toLowerCase(Locale.ROOT);
        String name = host.replaceFirst(":\\d+$", "");
        String origin = headers.getFirst("Origin");
        // A link from elsewhere may open the page, but nothing else may be fetched from there.
        boolean crossSite =
                Set.of("cross-site", "same-site").contains(Objects.toString(headers.getFirst("Sec-Fetch-Site"), ""))
                        && !"navigate".equals(headers.getFirst("Sec-Fetch-Mode"));
        return (names.contains(name)
                        || (loopback ? LOOPBACK : ADDRESS).matcher(name).matches())
                && !crossSite
                && (origin == null
                        || origin.equalsIgnoreCase("http://" + host)
                        || origin.equalsIgnoreCase("https://" + host));
    }

    boolean hasToken(com.sun.net.httpserver.Headers headers) {
        return token == null
                || MessageDigest.isEqual(
                        ("Bearer " + token).getBytes(UTF_8),
                        Objects.toString(headers.getFirst("Authorization"), "").getBytes(UTF_8));
    }

    /** Video players can send only a user name and password, so for a stream the token may also be the password. */
    boolean mayWatch(com.sun.net.httpserver.Headers headers) {
        Matcher basic = BASIC.matcher(Objects.toString(headers.getFirst("Authorization"), ""));
        if (token == null || !basic.matches()) {
            return hasToken(headers);
        }
        String login = new String(Base64.getDecoder().decode(basic.group(1)), UTF_8);
        return MessageDigest.isEqual(
                token.getBytes(UTF_8), login.substring(login.indexOf(':') + 1).getBytes(UTF_8));
    }
}
