package dev.saccade.ingest.source;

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
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A TLS connection to an rtsps:// camera, which FFmpeg uses as plain RTSP through a loopback port. So the camera's
 * certificate is checked by {@link Trust}, as every other is. The port serves one connection, and adds no login to it.
 */
final class TlsTunnel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TlsTunnel.class);
    private static final int RTSPS_PORT = 322;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private final int port;

    /** Connects to the camera and checks its certificate, or throws {@link SourceException}. */
    TlsTunnel(Address address, Trust trust, Duration timeout) {
        try {
            Socket camera = handshake(address, trust, (int) timeout.toMillis());
            ServerSocket listener = closedWithThis(new ServerSocket(0, 1, LOOPBACK));
            port = listener.getLocalPort();
            inBackground(() -> {
                try (Socket demuxer = closedWithThis(listener.accept())) {
                    demuxer.setTcpNoDelay(true);
                    inBackground(() -> demuxer.getInputStream().transferTo(camera.getOutputStream()));
                    camera.getInputStream().transferTo(demuxer.getOutputStream());
                }
            });
        } catch (IOException e) {
            close();
            throw new SourceException(Causes.of(e));
        }
    }

    private Socket handshake(Address address, Trust trust, int timeoutMs) throws IOException {
        int cameraPort = address.port() < 0 ? RTSPS_PORT : address.port();
        Socket plain = connect(address.host(), cameraPort, timeoutMs);
        SSLSocket secure =
                (SSLSocket) trust.context().getSocketFactory().createSocket(plain, address.host(), cameraPort, true);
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
        return (LOOPBACK instanceof Inet6Address ? "[::1]:" : "127.0.0.1:") + port;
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
                        LOG.debug("the tunnel closed: {}", Causes.of(e));
                    }
                },
                "saccade-rtsps");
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
