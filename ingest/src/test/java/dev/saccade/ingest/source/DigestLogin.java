package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A server's side of RFC 7616, for the user "me".
 *
 * @param offer the algorithms in order: a space starts a new header, and a + a new challenge in the same header
 */
public record DigestLogin(String offer, String password) {
    public List<String> challenges() {
        return Stream.of(offer.split(" ", -1))
                .map(header -> Stream.of(header.split("\\+", -1))
                        .map(name -> "Digest realm=\"cam\", qop=\"auth\", nonce=\"a, Basic b\", algorithm=" + name)
                        .collect(Collectors.joining(", ")))
                .toList();
    }

    public boolean accepts(String method, String target, String authorization) {
        Map<String, String> fields = new HashMap<>();
        Pattern.compile("(\\w+)=\"?([^\",]*)")
                .matcher(authorization)
                .results()
                .forEach(field -> fields.putIfAbsent(field.group(1), field.group(2)));
        String algorithm = fields.getOrDefault("algorithm", "MD5").toUpperCase(Locale.ROOT);
        String nonces = ":a, Basic b:";
        String secret = hash(algorithm, "me:cam:" + password);
        if (algorithm.endsWith("-SESS")) {
            secret = hash(algorithm, secret + nonces + fields.get("cnonce"));
        }
        return offer.toUpperCase(Locale.ROOT).contains(algorithm)
                && hash(
                                algorithm,
                                secret + nonces + fields.get("nc") + ":" + fields.get("cnonce") + ":auth:"
                                        + hash(algorithm, method + ":" + target))
                        .equals(fields.get("response"));
    }

    private static String hash(String algorithm, String text) {
        try {
            String name = algorithm.replace("-SESS", "").replace("512-256", "512/256");
            return HexFormat.of().formatHex(MessageDigest.getInstance(name).digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }
}
