package dev.saccade.ingest.source.rtsp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saccade.ingest.source.http.Challenges;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copies what an RTSP camera sends, and rewrites the headers of its replies where FFmpeg would stumble over them. */
final class RtspReplies {
    private static final List<String> FFMPEG_DIGESTS = List.of("MD5", "MD5-sess");
    /** Starts a packet of video within the connection: then come a channel and a 16-bit length (RFC 2326, 10.12). */
    private static final int INTERLEAVED = '$';

    private static final int MAX_HEAD_BYTES = 64 << 10;

    private final RtspTransport transport;
    private final InetAddress camera;
    private volatile Optional<String> loginObstacle = Optional.empty();

    /** {@code transport} is the one that FFmpeg asks for. */
    RtspReplies(RtspTransport transport, InetAddress camera) {
        this.transport = transport;
        this.camera = camera;
    }

    /** Why the last reply's challenges cannot be answered, if that is so. */
    Optional<String> loginObstacle() {
        return loginObstacle;
    }

    /** Returns when the camera has closed the connection. */
    void copy(InputStream from, OutputStream to) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(from));
        byte[] packet = new byte[4 + 0xFFFF];
        for (int first; (first = in.read()) >= 0; ) {
            if (first == INTERLEAVED) {
                packet[0] = INTERLEAVED;
                in.readFully(packet, 1, 3);
                int length = (packet[2] & 0xFF) << 8 | (packet[3] & 0xFF);
                in.readFully(packet, 4, length);
                to.write(packet, 0, 4 + length);
            } else if (first != '\r' && first != '\n') {
                List<String> head = readHead(first, in);
                to.write((String.join("\r\n", rewrite(head)) + "\r\n\r\n").getBytes(ISO_8859_1));
                for (String length : values(head, "Content-Length")) {
                    to.write(in.readNBytes(length.matches("\\d{1,7}") ? Integer.parseInt(length) : 0));
                }
            }
        }
    }

    /** The lines up to the first empty one. */
    private static List<String> readHead(int first, DataInputStream in) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        int previous = 0;
        for (int next = first; next != '\n' || previous != '\n'; next = in.readUnsignedByte()) {
            if (head.size() > MAX_HEAD_BYTES) {
                throw new ProtocolException();
            } else if (next != '\r') {
                head.write(next);
                previous = next;
            }
        }
        return head.toString(ISO_8859_1).lines().toList();
    }

    private List<String> rewrite(List<String> head) {
        List<String> lines = new ArrayList<>(head);
        lines.removeIf(line -> isHeader(line, Challenges.HEADER) || isHeader(line, "Transport"));
        Challenges challenges = Challenges.of(values(head, Challenges.HEADER), FFMPEG_DIGESTS);
        loginObstacle = challenges.obstacle();
        challenges.answerable().forEach(challenge -> lines.add(Challenges.HEADER + ": " + challenge));
        values(head, "Transport").forEach(value -> lines.add("Transport: " + rewriteTransport(value)));
        return lines;
    }

    private String rewriteTransport(String value) {
        if (transport == RtspTransport.UDP) {
            // FFmpeg would send its receiver reports to the relay.
            return value.contains("source=")
                    ? value
                    : value.replaceFirst(";*$", "") + ";source=" + camera.getHostAddress();
        }
        // Some cameras agree to TCP without saying "/TCP", which by the standard means UDP.
        boolean agreed = value.contains("interleaved=") || !value.contains("port=");
        return agreed ? value.replaceFirst("(?i)^RTP/AVP(/UDP)?(?=;|$)", "RTP/AVP/TCP") : value;
    }

    private static boolean isHeader(String line, String name) {
        return line.regionMatches(true, 0, name + ":", 0, name.length() + 1);
    }

    private static List<String> values(List<String> head, String name) {
        return head.stream()
                .filter(line -> isHeader(line, name))
                .map(line -> line.substring(name.length() + 1).strip())
                .toList();
    }
}
