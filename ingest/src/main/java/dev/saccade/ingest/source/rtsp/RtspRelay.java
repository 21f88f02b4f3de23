package dev.saccade.ingest.source.rtsp;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.io.Closeable;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to a camera, which FFmpeg uses as plain RTSP through a loopback port. So an rtsps:// camera's
 * certificate is checked by {@link Trust}, as every other is, and replies pass through {@link RtspReplies}. The port
 * serves one connection, and adds no login to it.
 */
final class RtspRelay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RtspRelay.class);
    private static final int RTSP_PORT = 554;
    private static final int RTSPS_PORT = 322;

    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private final RtspReplies replies;
    private final String entrance;

    /** Connects to the camera and checks any certificate, or throws {@link SourceException}. */
    RtspRelay(Address address, Trust trust, Duration timeout, RtspTransport transport) {
        boolean secure = address.scheme().equals("rtsps");
        int cameraPort = address.port() >= 0 ? address.port() : secure ? RTSPS_PORT : RTSP_PORT;
        int timeoutMs = (int) timeout.toMillis();
        try {
            Socket plain = connect(address.host(), cameraPort, timeoutMs);
            Socket camera = secure ? handshake(plain, address.host(), trust, timeoutMs) : plain;
            replies = new RtspReplies(transport, plain.getInetAddress());
            // FFmpeg's UDP sockets are of the family of the address that it connects to.
            boolean ipv6 = transport == RtspTransport.UDP && plain.getInetAddress() instanceof Inet6Address;
            String loopback = ipv6 ? "[::1]" : "127.0.0.1";
            ServerSocket listener = closedWithThis(new ServerSocket(0, 1, InetAddress.getByName(loopback)));
            entrance = loopback + ":" + listener.getLocalPort();
            inBackground(() -> {
                try (Socket demuxer = closedWithThis(listener.accept())) {
                    demuxer.setTcpNoDelay(true);
                    inBackground(() -> demuxer.getInputStream().transferTo(camera.getOutputStream()));
                    replies.copy(camera.getInputStream(), demuxer.getOutputStream());
                }
            });
        } catch (IOException e) {
            close();
            throw new SourceException(Causes.of(e));
        }
    }

    private static Socket handshake(Socket plain, String host, Trust trust, int timeoutMs) throws IOException {
        SSLSocket secure =
                (SSLSocket) trust.context().getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.setSoTimeout(timeoutMs);
        secure.startHandshake();
        // From here on the demuxer enforces the timeout.
        secure.setSoTimeout(0);
        return secure;
    }

    /** Tries each of the host's IP addresses, and reports the last one's failure. */
    private Socket connect(String host, int cameraPort, int timeoutMs) throws IOException {
        IOException failure = null;
        for (InetAddress candidate : InetAddress.getAllByName(host)) {
            // A socket that comes from a channel ends its wait when the thread is interrupted.
            Socket socket = closedWithThis(SocketChannel.open().socket());
            try {
                socket.connect(new InetSocketAddress(candidate, cameraPort), timeoutMs);
                return socket;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw Objects.requireNonNull(failure);
    }

    /** The HOST:PORT for FFmpeg to connect to. */
    String entrance() {
        return entrance;
    }

    /** Why no password can work with this camera, if its last reply has shown that. */
    Optional<String> loginObstacle() {
        return replies.loginObstacle();
    }

    private <T extends Closeable> T closedWithThis(T socket) {
        sockets.add(socket);
        return socket;
    }

    private interface Transfer {
        void run() throws IOException;
    }

    private static void inBackground(Transfer transfer) {
        Thread thread = new Thread(
                () -> {
                    try {
                        transfer.run();
                    } catch (IOException e) {
                        LOG.debug("the relay closed: {}", Causes.of(e));
                    }
                },
                "saccade-rtsp");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        for (Closeable socket : sockets) {
            try {
                socket.close();
            } catch (IOException e) {
                LOG.debug("a socket did not close: {}", Causes.of(e));
            }
        }
    }
}
