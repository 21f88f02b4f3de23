package dev.saccade.label;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;

/** The first 128 bits of a SHA-256 digest, in hexadecimal. */
final class Digest {
    private static final int BYTES = 16;

    private Digest() {}

    static String of(byte[] content) {
        return toText(DigestUtils.sha256(content));
    }

    static String of(Path file) throws IOException {
        return toText(DigestUtils.digest(DigestUtils.getSha256Digest(), file));
    }

    static String ofLines(List<String> lines) {
        return toText(DigestUtils.sha256(lines.stream().map(line -> line + "\n").collect(Collectors.joining())));
    }

    private static String toText(byte[] digest) {
        return HexFormat.of().formatHex(digest, 0, BYTES);
    }
}
