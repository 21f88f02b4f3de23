package dev.saccade.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Other programs that a test starts on loopback, and that end with it. */
final class Peers implements AutoCloseable {
    private final Path folder;
    private final List<Process> started = new ArrayList<>();

    Peers(Path folder) {
        this.folder = folder;
    }

    Process start(Object... command) throws IOException {
        Process process = new ProcessBuilder(
                        Arrays.stream(command).map(String::valueOf).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        started.add(process);
        return process;
    }

    /** Starts MediaMTX with nothing but RTSP on a port, and waits for it. {@code settings} are further lines of YAML. */
    void startRtspServer(int port, String settings) throws Exception {
        Files.writeString(folder.resolve("mediamtx.yml"), """
                rtspAddress: 127.0.0.1:%d
                rtspTransports: [tcp]
                rtmp: false
                hls: false
                webrtc: false
                srt: false
                """.formatted(port) + settings);
        start(Needs.program("mediamtx"));
        Needs.eventually("MediaMTX", () -> listens(port));
    }

    static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
