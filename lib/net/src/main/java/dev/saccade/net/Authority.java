package dev.saccade.net;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The place of HOST[:PORT] in an address, counted from just after {@code ://}.
 *
 * <p>People type passwords without percent-encoding them, and paths and queries hold {@code @} too. So the host may
 * stand at the start or after any {@code @}, and {@link #find} has to choose. A wrong choice would send part of a
 * secret to DNS or to a stranger, so it refuses an address that has two plausible interpretations.
 *
 * @param host as typed; an IPv6 address keeps its brackets
 * @param port -1 if none is given
 */
record Authority(int start, int end, String host, int port) {
    private static final Pattern HOST_AND_PORT = Pattern.compile(
            "(\\[[0-9A-Fa-f:.]+(?:%[\\w.-]+)?]|[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*+)(?::(\\d{1,5}))?(?=[/?#]|\\z)");
    private static final Pattern IP_ADDRESS = Pattern.compile("\\[.*|\\d{1,3}(\\.\\d{1,3}){3}|localhost");
    private static final Pattern QUERY_VALUE = Pattern.compile("(?s)[^#?]*\\?[^#=]*=.*");
    private static final int MAX_PORT = 65_535;

    /** What an {@code @} after a candidate says about that candidate. */
    private enum Verdict {
        HOST,
        PART_OF_LOGIN,
        AMBIGUOUS
    }

    /** Throws {@link IllegalArgumentException}, with a message that quotes nothing but the scheme. */
    static Authority find(String scheme, String text) {
        List<Authority> candidates = candidates(text);
        for (int i = 0; i < candidates.size(); i++) {
            Verdict verdict = candidates.get(i).judge(text, candidates.subList(i + 1, candidates.size()));
            if (verdict == Verdict.HOST) {
                return candidates.get(i);
            } else if (verdict == Verdict.AMBIGUOUS) {
                throw new IllegalArgumentException("the " + scheme + ":// address can be read in two ways, because its"
                        + " host may stand before or after an @. In a user name or password write @ as %40, / as %2F,"
                        + " ? as %3F and # as %23; in a path or query write @ as %40");
            }
        }
        throw new IllegalArgumentException("the " + scheme + ":// address has no valid host and port. Write it as "
                + scheme + "://[USER:PASSWORD@]HOST[:PORT][/PATH], in quotes, with an IPv6 host in [brackets]");
    }

    private static List<Authority> candidates(String text) {
        List<Authority> found = new ArrayList<>();
        Matcher matcher = HOST_AND_PORT.matcher(text);
        int start = 0;
        do {
            if (matcher.region(start, text.length()).lookingAt()) {
                int port = matcher.group(2) == null ? -1 : Integer.parseInt(matcher.group(2));
                if (port != 0 && port <= MAX_PORT) {
                    found.add(new Authority(start, matcher.end(), matcher.group(1), port));
                }
            }
            start = text.indexOf('@', start) + 1;
        } while (start > 0);
        return found;
    }

    private Verdict judge(String text, List<Authority> later) {
        int nextAt = text.indexOf('@', end);
        if (nextAt < 0 || isIpAddress()) {
            return Verdict.HOST;
        }
        String beforeAt = text.substring(end, nextAt);
        boolean startsPath = beforeAt.startsWith("/");
        // Without a colon so far, the / or ? after this candidate would have to be part of a user name.
        boolean mayBePassword = text.lastIndexOf(':', end) >= 0;
        // A user name or a piece of a password is seldom dotted, and hardly ever an IP address or HOST:PORT.
        boolean bareWord = !host.contains(".");
        boolean clearHostFollows = later.stream().anyMatch(other -> other.isIpAddress() || other.port >= 0);

        if (beforeAt.startsWith("#")) {
            // A fragment is never sent to a server, so nobody means one that holds an @.
            return bareWord || clearHostFollows ? Verdict.PART_OF_LOGIN : Verdict.AMBIGUOUS;
        } else if (start > 0 && mayBePassword && beforeAt.contains("=") && !later.isEmpty()) {
            // As in me:pw@cam.local/v?user=me@example.test. If this is the middle of a password, it must not be
            // contacted.
            boolean pathFollows = later.stream().anyMatch(other -> text.startsWith("/", other.end));
            return bareWord || clearHostFollows || pathFollows ? Verdict.AMBIGUOUS : Verdict.HOST;
        } else if (QUERY_VALUE.matcher(beforeAt).matches()) {
            // As in HOST/video.cgi?user=me@example.test
            boolean doubtful = startsPath ? bareWord && clearHostFollows : bareWord || clearHostFollows;
            return mayBePassword && doubtful && !later.isEmpty() ? Verdict.AMBIGUOUS : Verdict.HOST;
        } else if (!mayBePassword) {
            return bareWord && clearHostFollows ? Verdict.AMBIGUOUS : Verdict.HOST;
        } else if (bareWord && clearHostFollows && (port < 0 || !startsPath)) {
            // As in me:p@ss/word@10.0.0.5 and me:123?456@10.0.0.5
            return Verdict.PART_OF_LOGIN;
        } else if (!bareWord && startsPath && (later.isEmpty() || (beforeAt.contains("=") && !clearHostFollows))) {
            // As in cam.local:554/user=me&password=p@ss
            return Verdict.HOST;
        }
        return Verdict.AMBIGUOUS;
    }

    private boolean isIpAddress() {
        return IP_ADDRESS.matcher(host.toLowerCase(Locale.ROOT)).matches();
    }

    @Override
    public String toString() {
        return "characters " + start + " to " + end;
    }
}
