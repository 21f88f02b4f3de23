package dev.saccade.ingest.source.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ways to log in that a server offers with status 401 (RFC 7235, 4.1). FFmpeg answers only the last Digest
 * challenge and HttpClient only the first, and each gives up if it does not know that one's algorithm. So they are
 * shown only the challenges that they can answer.
 *
 * @param answerable each is the value of one WWW-Authenticate header, in the server's order
 * @param unsupported the names of the others
 */
public record Challenges(List<String> answerable, List<String> unsupported) {
    public static final String HEADER = "WWW-Authenticate";

    /** A quoted string, which may hold commas; or the comma before a scheme, which unlike a parameter has no "=". */
    private static final Pattern QUOTED_OR_SEPARATOR =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|,(?=\\s*+[A-Za-z][\\w-]*+(?:\\s++[^\\s=]|\\s*+$))");

    private static final Pattern ALGORITHM = Pattern.compile("(?i)(?<=[\\s,])algorithm\\s*=\\s*\"?([^\\s,\"]+)\"?");
    /** A name from the server is shown to the user only if it looks like one. */
    private static final Pattern NAME = Pattern.compile("[\\w-]{1,20}");

    /** {@code algorithms} are the digests that the client knows, spelled as it needs them. */
    public static Challenges of(List<String> headerValues, List<String> algorithms) {
        List<String> answerable = new ArrayList<>();
        List<String> unsupported = new ArrayList<>();
        for (String challenge :
                headerValues.stream().flatMap(value -> split(value).stream()).toList()) {
            String scheme = challenge.split("\\s", 2)[0];
            Matcher algorithm = ALGORITHM.matcher(challenge);
            if (!scheme.toLowerCase(Locale.ROOT).matches("basic|digest")) {
                unsupported.add(shown(scheme));
            } else if (!algorithm.find()) {
                answerable.add(challenge);
            } else {
                String offered = algorithm.group(1);
                algorithms.stream()
                        .filter(offered::equalsIgnoreCase)
                        .findFirst()
                        .ifPresentOrElse(
                                known -> answerable.add(challenge.substring(0, algorithm.start(1))
                                        + known
                                        + challenge.substring(algorithm.end(1))),
                                () -> unsupported.add(shown(offered) + " digests"));
            }
        }
        return new Challenges(answerable, unsupported);
    }

    private static List<String> split(String value) {
        List<String> challenges = new ArrayList<>();
        int start = 0;
        for (Matcher found = QUOTED_OR_SEPARATOR.matcher(value); found.find(); ) {
            if (found.group().equals(",")) {
                challenges.add(value.substring(start, found.start()).strip());
                start = found.end();
            }
        }
        challenges.add(value.substring(start).strip());
        return challenges;
    }

    private static String shown(String name) {
        return NAME.matcher(name).matches() ? name : "unknown";
    }

    /** Why no password can work, if that is so. */
    public Optional<String> obstacle() {
        return answerable.isEmpty() && !unsupported.isEmpty()
                ? Optional.of("it takes logins only by "
                        + String.join(
                                " or ", unsupported.stream().distinct().limit(4).toList())
                        + ", which Saccade cannot give, so the password was not tried; let it accept MD5 digests too")
                : Optional.empty();
    }
}
