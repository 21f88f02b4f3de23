package dev.saccade.ingest.source.rtsp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_INVALIDDATA;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.NetworkConnection;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceException.Remedy;
import dev.saccade.ingest.source.video.Demuxer;
import dev.saccade.ingest.source.video.DemuxerInput;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.media.video.Ffmpeg;
import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects to an rtsp:// or rtsps:// camera, by the transport that works for it, and starts with that one the next time.
 *
 * <p>FFmpeg talks to an rtsp:// camera directly where it can, because requests that pass through an {@link RtspRelay}
 * name the relay as their host, and a server with several names would refuse them.
 */
public final class RtspConnector {
    private static final Logger LOG = LoggerFactory.getLogger(RtspConnector.class);
    /** FFmpeg would cut a longer login short without a word. */
    private static final int MAX_LOGIN_BYTES = 127;
    /** What FFmpeg says for status 461. It reports this and the next as error numbers, which differ between systems. */
    private static final String UNSUPPORTED_TRANSPORT = "Protocol not supported";

    private static final String CONNECTION_REFUSED = "Connection refused";

    private final Address address;
    private final CameraSpec camera;
    private final Trust trust;
    private final Duration timeout;
    private final boolean secure;

    private RtspTransport transport;
    private boolean hasConnected;
    private boolean startsWithRelay;

    /** {@code firstTransport} is tcp or udp; rtsps:// is always over TCP. */
    public RtspConnector(Address address, CameraSpec camera, Trust trust, Duration timeout, String firstTransport) {
        if (address.interpretations().get(0).login().getBytes(UTF_8).length > MAX_LOGIN_BYTES) {
            throw new SourceException("the user name and password for " + address + " are too long: RTSP takes "
                    + MAX_LOGIN_BYTES + " bytes for both, and each of @ / ? # % [ ] + counts as three");
        }
        this.address = address;
        this.camera = camera;
        this.trust = trust;
        this.timeout = timeout;
        secure = address.scheme().equals("rtsps");
        transport = RtspTransport.valueOf(firstTransport.toUpperCase(Locale.ROOT));
    }

    public Source connect(Address.Interpretation interpretation) {
        if (secure) {
            return throughRelay(interpretation, RtspTransport.TCP);
        }
        requireKnownHost();
        Source source;
        try {
            source = over(interpretation, transport);
        } catch (SourceException failure) {
            if (!mayBeDueToTransport(failure)) {
                throw failure;
            }
            source = overOtherTransport(interpretation, failure);
        }
        hasConnected = true;
        return source;
    }

    /** FFmpeg reports an unknown host only as "Input/output error". */
    private void requireKnownHost() {
        try {
            InetAddress.getAllByName(address.host());
        } catch (UnknownHostException e) {
            throw new SourceException(Causes.of(e));
        }
    }

    /**
     * Cameras refuse a transport with all sorts of statuses, by hanging up or by sending nothing. But one that has
     * worked over TCP does the same while it restarts, and must not come back over UDP.
     */
    private boolean mayBeDueToTransport(SourceException failure) {
        String cause = String.valueOf(failure.getMessage());
        if (Thread.currentThread().isInterrupted()) {
            return false;
        } else if (hasConnected && transport == RtspTransport.TCP) {
            return cause.equals(UNSUPPORTED_TRANSPORT);
        }
        boolean unreachable = cause.equals(CONNECTION_REFUSED)
                || (cause.equals(Causes.TIMEOUT) && failure.remedy() != Remedy.OTHER_TRANSPORT);
        return !unreachable && IntStream.of(401, 403, 404).noneMatch(status -> hasStatus(failure, status));
    }

    private static boolean hasStatus(SourceException failure, int status) {
        return Causes.ofStatus(status).equals(failure.getMessage());
    }

    private Source overOtherTransport(Address.Interpretation interpretation, SourceException first) {
        RtspTransport other = transport.other();
        try {
            Source source = over(interpretation, other);
            LOG.info("camera {}: taking its video over {}. Over {}: {}", camera.id(), other, transport, cause(first));
            transport = other;
            return source;
        } catch (SourceException second) {
            throw Objects.equals(first.getMessage(), second.getMessage())
                    ? first
                    : new SourceException(
                            "over " + transport + ": " + cause(first) + "; over " + other + ": " + cause(second),
                            first.remedy());
        }
    }

    private static String cause(SourceException failure) {
        String cause = String.valueOf(failure.getMessage());
        if (failure.remedy() == Remedy.OTHER_TRANSPORT) {
            return cause + " after agreeing to, as when a firewall is in the way";
        }
        return cause.equals(UNSUPPORTED_TRANSPORT) ? "it refuses this transport (461)" : cause;
    }

    private Source over(Address.Interpretation interpretation, RtspTransport lowerTransport) {
        if (!startsWithRelay) {
            try {
                return open(interpretation, address.hostAndPort().replace("%25", "%"), lowerTransport);
            } catch (SourceException e) {
                if (!hasStatus(e, 401) && !Ffmpeg.errorText(AVERROR_INVALIDDATA).equals(e.getMessage())) {
                    throw e;
                }
            }
        }
        try {
            Source source = throughRelay(interpretation, lowerTransport);
            startsWithRelay = true;
            return source;
        } catch (SourceException e) {
            // Cameras lock an account after a few wrong passwords, so later attempts give it only once.
            startsWithRelay = hasStatus(e, 401);
            throw e;
        }
    }

    private Source throughRelay(Address.Interpretation interpretation, RtspTransport lowerTransport) {
        RtspRelay relay = new RtspRelay(address, trust, timeout, lowerTransport);
        try {
            return new NetworkConnection(
                    open(interpretation, relay.entrance(), lowerTransport), () -> false, relay::close);
        } catch (RuntimeException e) {
            relay.close();
            throw relay.loginObstacle()
                    .<RuntimeException>map(SourceException::new)
                    .orElse(e);
        }
    }

    private Source open(Address.Interpretation interpretation, String hostAndPort, RtspTransport lowerTransport) {
        String url = "rtsp://" + (interpretation.login().isEmpty() ? "" : interpretation.login() + "@") + hostAndPort
                + interpretation.target();
        DemuxerInput input = DemuxerInput.stream(url, null, "rtsp,rtp,tcp,udp", timeout)
                .with("rtsp_transport", lowerTransport.name().toLowerCase(Locale.ROOT))
                .with("reorder_queue_size", String.valueOf(lowerTransport.reorderedPackets))
                .with("allowed_media_types", "video")
                .choosing(camera.track());
        return VideoSources.of(camera, address.toString(), new Demuxer(input));
    }
}
