package dev.saccade.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Six hexadecimal digits that tell one stream of a host from another. Camera ids hold them, so what goes into them must
 * not change.
 *
 * <p>They are a hash of the path, and of the parameters that choose a stream. Other parameters are left out, because a
 * password or token can have any name: it could be guessed from a hash, and would change the id when it is renewed.
 */
final class StreamTag {
    /** NAME=VALUE in a query, or in a path such as /user=me_password=secret_channel=1. */
    private static final Pattern PARAMETER =
            Pattern.compile("(?s)(?<![A-Za-z0-9])([A-Za-z0-9][\\w.-]{0,63})=(.*?)(?=[&;?#]|[_/][A-Za-z]{1,64}=|\\z)");

    private static final Pattern CHOOSES_STREAM = Pattern.compile(
            "chan|chn|cam|stream|sub|track|prof|source|src|monitor|device|feed|video|view|sensor|input|topic|path|file"
                    + "|url|name|res|codec|quality|type|start|end|^ch$|id$");
    private static final Pattern NAMES_SECRET =
            Pattern.compile("pas|pw|psw|secret|token|key|auth|sig|sess|sid|cred|login|us(e?)r|account|pin|^[pu]$");
    /** Too short for a password, so it counts under any harmless name. */
    private static final Pattern SMALL_NUMBER = Pattern.compile("\\d{1,3}");
    /** Of an address that is itself the value of a parameter. */
    private static final Pattern LOGIN = Pattern.compile("(?s)^.*(@|%40)");

    private StreamTag() {}

    /** Takes a path and query as they were typed. The tag is empty if they choose nothing. */
    static String of(String target) {
        int firstParameter = PARAMETER
                .matcher(target)
                .results()
                .findFirst()
                .map(MatchResult::start)
                .orElse(target.length());
        String path = target.substring(0, firstParameter).split("[?#;&]", 2)[0];
        String stream = (path.endsWith("/") ? path.substring(0, path.length() - 1) : path)
                + PARAMETER
                        .matcher(target)
                        .results()
                        .filter(parameter -> choosesStream(parameter.group(1), parameter.group(2)))
                        .map(parameter -> "&" + parameter.group(1) + "="
                                + LOGIN.matcher(parameter.group(2)).replaceFirst(""))
                        .sorted()
                        .collect(Collectors.joining());
        long hash = UUID.nameUUIDFromBytes(stream.getBytes(UTF_8)).getMostSignificantBits();
        return stream.isEmpty() ? "" : HexFormat.of().toHexDigits(hash).substring(0, 6);
    }

    private static boolean choosesStream(String name, String value) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        return !NAMES_SECRET.matcher(lowerCase).find()
                && (CHOOSES_STREAM.matcher(lowerCase).find()
                        || SMALL_NUMBER.matcher(value).matches());
    }
}
