package dev.saccade.ingest.source.rtsp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saccade.ingest.source.DigestLogin;
import dev.saccade.ingest.source.TimeSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An RTSP camera on loopback, with the habits of cheap ones. It sends 50 frames a second. */
public final class RtspCamera implements AutoCloseable {
    /** What it does when it is asked for a transport. */
    enum Answer {
        WORKS,
        STATUS_461,
        STATUS_400,
        STATUS_500,
        HANGS_UP,
        NAMES_UDP_PORTS,
        OMITS_TCP,
        OMITS_TCP_AND_IS_SILENT,
        IS_SILENT
    }

    volatile Answer tcp = Answer.WORKS;
    volatile Answer udp = Answer.WORKS;
    volatile DigestLogin login;
    public volatile boolean describesParameterSets = true;
    /** How far the timestamp moves with each frame, at 90 kHz. */
    volatile int ticksPerFrame = 1800;
    /** If set, these RTP packets are sent once in place of the video, as {@link #encoding}. */
    public volatile List<byte[]> script;

    public volatile String encoding = "H264";
    /** The transport that each SETUP asked for. */
    final List<RtspTransport> setups = new CopyOnWriteArrayList<>();

    final AtomicInteger wrongLogins = new AtomicInteger();

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final DatagramSocket datagrams = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    private final List<byte[]> units;

    /** Takes H.264 with start codes, which begins with an SPS and a PPS, and has one small slice for each frame. */
    public RtspCamera(byte[] video) throws IOException {
        units = Stream.of(new String(video, ISO_8859_1).split("\0?\0\0\1", -1))
                .skip(1)
                .map(unit -> unit.getBytes(ISO_8859_1))
                .toList();
        inBackground(() -> {
            while (!server.isClosed()) {
                Socket client = server.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    public String url(String password) {
        return "rtsp://me:" + password + "@127.0.0.1:" + server.getLocalPort() + "/live";
    }

    private void serve(Socket client) throws IOException {
        try (client) {
            client.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
            Answer answer = Answer.WORKS;
            int udpPort = 0;
            for (String first; (first = in.readLine()) != null; ) {
                String[] request = first.split(" ", -1);
                Map<String, String> headers = new HashMap<>();
                for (String line; (line = in.readLine()) != null && line.contains(":"); ) {
                    String[] parts = line.split(": ?", 2);
                    headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1]);
                }
                String reply = "200 OK\r\nSession: 1\r\n\r\n";
                if (login != null
                        && !login.accepts(request[0], request[1], headers.getOrDefault("authorization", ""))) {
                    wrongLogins.addAndGet(headers.containsKey("authorization") ? 1 : 0);
                    reply = login.challenges().stream()
                            .map(challenge -> "WWW-Authenticate: " + challenge + "\r\n")
                            .collect(Collectors.joining("", "401 Unauthorized\r\n", "\r\n"));
                } else if (request[0].equals("DESCRIBE")) {
                    reply = "200 OK\r\nContent-Length: " + sdp().length() + "\r\n\r\n" + sdp();
                } else if (request[0].equals("SETUP")) {
                    String asked = headers.get("transport");
                    boolean overTcp = asked.contains("/TCP");
                    setups.add(overTcp ? RtspTransport.TCP : RtspTransport.UDP);
                    udpPort = overTcp ? 0 : Integer.parseInt(asked.replaceFirst(".*client_port=(\\d+).*", "$1"));
                    answer = overTcp ? tcp : udp;
                    if (answer == Answer.HANGS_UP) {
                        return;
                    }
                    reply = setUp(answer, overTcp ? asked : asked + ";server_port=" + datagrams.getLocalPort());
                }
                String numbered = reply.replaceFirst("\r\n", "\r\nCSeq: " + headers.get("cseq") + "\r\n");
                client.getOutputStream().write(("RTSP/1.0 " + numbered).getBytes(ISO_8859_1));
                if (request[0].equals("PLAY") && !answer.name().endsWith("IS_SILENT")) {
                    int port = udpPort;
                    inBackground(() -> play(client, port));
                }
            }
        }
    }

    private String sdp() {
        Base64.Encoder base64 = Base64.getEncoder();
        String sets = ";sprop-parameter-sets=" + base64.encodeToString(units.get(0)) + ","
                + base64.encodeToString(units.get(1));
        return "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 " + encoding + "/90000\r\n"
                + "a=fmtp:96 packetization-mode=1" + (describesParameterSets ? sets : "") + "\r\na=control:video\r\n";
    }

    private String setUp(Answer answer, String agreed) {
        String accepted = "200 OK\r\nSession: 1\r\nTransport: ";
        return switch (answer) {
                    case STATUS_461, STATUS_400, STATUS_500 -> answer.name().substring("STATUS_".length()) + " No";
                    case NAMES_UDP_PORTS -> accepted + "RTP/AVP;unicast;server_port=" + datagrams.getLocalPort();
                    case OMITS_TCP, OMITS_TCP_AND_IS_SILENT -> accepted + agreed.replace("/TCP", "");
                    default -> accepted + agreed;
                }
                + "\r\n\r\n";
    }

    private void play(Socket client, int udpPort) throws IOException {
        if (script != null) {
            for (byte[] packet : script) {
                send(packet, client, udpPort);
                // So that no socket's buffer overflows.
                TimeSource.SYSTEM.sleep(Duration.ofMillis(1));
            }
            return;
        }
        int timestamp = 1 << 30;
        for (int sequence = 0; !client.isClosed() && !server.isClosed(); sequence++) {
            byte[] unit = units.get(sequence % units.size());
            boolean slice = (unit[0] & 0x1F) <= 5;
            byte[] packet = rtp(sequence, timestamp, slice, unit);
            send(packet, client, udpPort);
            if (slice) {
                timestamp += ticksPerFrame;
                TimeSource.SYSTEM.sleep(Duration.ofMillis(20));
            }
        }
    }

    /** {@code marker} is set on a frame's last packet. */
    public static byte[] rtp(int sequence, int timestamp, boolean marker, byte[] payload) {
        return ByteBuffer.allocate(12 + payload.length)
                .putShort((short) (marker ? 0x80E0 : 0x8060))
                .putShort((short) sequence)
                .putInt(timestamp)
                .putInt(1)
                .put(payload)
                .array();
    }

    private void send(byte[] packet, Socket client, int udpPort) throws IOException {
        if (udpPort == 0) {
            ByteBuffer framed = ByteBuffer.allocate(4 + packet.length).putShort((short) ('$' << 8));
            client.getOutputStream()
                    .write(framed.putShort((short) packet.length).put(packet).array());
        } else {
            datagrams.send(new DatagramPacket(packet, packet.length, client.getInetAddress(), udpPort));
        }
    }

    private interface Task {
        void run() throws IOException;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // The client or the test is done.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        server.close();
        datagrams.close();
    }
}
