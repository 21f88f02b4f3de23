package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;

/**
 * Connects to an rtsp:// or rtsps:// camera.
 *
 * @param transport tcp or udp; rtsps:// is always over TCP
 */
record RtspConnector(Address address, CameraSpec camera, Trust trust, Duration timeout, String transport) {
    /** FFmpeg would cut a longer login short without a word. */
    private static final int MAX_LOGIN_BYTES = 127;

    RtspConnector {
        if (address.interpretations().get(0).login().getBytes(UTF_8).length > MAX_LOGIN_BYTES) {
            throw new SourceException("the user name and password for " + address + " are too long: RTSP takes "
                    + MAX_LOGIN_BYTES + " bytes for both, and each of @ / ? # % [ ] + counts as three");
        }
    }

    Source connect(Address.Interpretation interpretation) {
        if (address.scheme().equals("rtsp")) {
            requireKnownHost();
            return open(interpretation, address.hostAndPort().replace("%25", "%"), transport);
        }
        TlsTunnel tunnel = new TlsTunnel(address, trust, timeout);
        try {
            return new NetworkConnection(open(interpretation, tunnel.entrance(), "tcp"), () -> false, tunnel::close);
        } catch (RuntimeException e) {
            tunnel.close();
            throw e;
        }
    }

    /** FFmpeg reports an unknown host only as "Input/output error". */
    private void requireKnownHost() {
        try {
            InetAddress.getAllByName(address.host());
        } catch (UnknownHostException e) {
            throw new SourceException(Causes.of(e));
        }
    }

    private Source open(Address.Interpretation interpretation, String hostAndPort, String lowerTransport) {
        String url = "rtsp://" + (interpretation.login().isEmpty() ? "" : interpretation.login() + "@") + hostAndPort
                + interpretation.target();
        DemuxerInput input = DemuxerInput.stream(url, null, "rtsp,rtp,tcp,udp", timeout)
                .with("rtsp_transport", lowerTransport)
                .with("allowed_media_types", "video");
        return VideoSources.of(camera, address.toString(), new Demuxer(input));
    }
}
