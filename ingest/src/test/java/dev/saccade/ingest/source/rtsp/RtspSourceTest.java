package dev.saccade.ingest.source.rtsp;

import static dev.saccade.ingest.source.rtsp.RtspTransport.TCP;
import static dev.saccade.ingest.source.rtsp.RtspTransport.UDP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.AddressFallback;
import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.DigestLogin;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.rtsp.RtspCamera.Answer;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.media.video.FfmpegLog;
import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bytedeco.ffmpeg.global.avutil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transports, logins and clocks of RTSP cameras. */
@Timeout(60)
@Tag("slow")
class RtspSourceTest {
    private static byte[] video;

    private RtspCamera camera;

    @BeforeAll
    static void makeVideo(@TempDir Path folder) throws Exception {
        Clips.ffmpeg(folder, "-f lavfi -i testsrc2=s=64x48:r=50 -t 1 -c:v libx264 -preset ultrafast -g 5 a.h264");
        video = Files.readAllBytes(folder.resolve("a.h264"));
        VideoSources.loadLibraries();
        FfmpegLog.printUpTo(avutil.AV_LOG_QUIET);
    }

    @BeforeEach
    void start() throws Exception {
        camera = new RtspCamera(video);
    }

    @AfterEach
    void stop() throws Exception {
        camera.close();
    }

    private Supplier<Source> connector(String firstTransport, String password, CameraSpec spec) {
        Address address = Address.parse(camera.url(password));
        return new AddressFallback(
                address.interpretations(),
                new RtspConnector(address, spec, Trust.SYSTEM, Duration.ofSeconds(1), firstTransport)::connect);
    }

    private Supplier<Source> connector(String firstTransport) {
        return connector(firstTransport, "secret", Clips.camera("door"));
    }

    private static void assertPlays(Supplier<Source> connector) {
        try (Source source = connector.get()) {
            assertThat(Stream.generate(source::next).limit(3))
                    .map(SourceFrame::image)
                    .hasSize(3);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "tcp, WORKS, WORKS, TCP",
        "udp, WORKS, WORKS, UDP",
        "tcp, STATUS_461, WORKS, UDP",
        "tcp, STATUS_400, WORKS, UDP",
        "tcp, STATUS_500, WORKS, UDP",
        "tcp, HANGS_UP, WORKS, UDP",
        "tcp, NAMES_UDP_PORTS, WORKS, UDP",
        "tcp, OMITS_TCP, STATUS_461, TCP",
        "tcp, OMITS_TCP_AND_IS_SILENT, WORKS, UDP",
        "udp, WORKS, STATUS_461, TCP",
        "udp, WORKS, IS_SILENT, TCP"
    })
    void theTransportThatWorksIsFoundAndKept(String first, Answer tcp, Answer udp, RtspTransport expected) {
        camera.tcp = tcp;
        camera.udp = udp;
        Supplier<Source> connector = connector(first);
        assertPlays(connector);
        camera.setups.clear();
        assertPlays(connector);
        assertThat(camera.setups).containsExactly(expected);
    }

    @Test
    void whenNeitherTransportWorksBothCausesAreNamed() {
        camera.tcp = Answer.STATUS_461;
        camera.udp = Answer.IS_SILENT;
        camera.describesParameterSets = false;
        assertThatThrownBy(connector("tcp")::get)
                .hasMessageContainingAll("over TCP: it refuses this transport", "over UDP: timeout", "firewall");
    }

    @Test
    void aCameraThatStallsIsNotMovedToUdp() {
        Supplier<Source> connector = connector("tcp");
        assertPlays(connector);
        camera.tcp = Answer.IS_SILENT;
        assertThatThrownBy(connector::get).hasMessage(Causes.TIMEOUT);
        assertThat(camera.setups).doesNotContain(UDP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"MD5", "md5", "SHA-256 MD5", "MD5 SHA-256", "MD5+SHA-256", "SHA-256+MD5 SHA-512-256"})
    void itLogsInWhereverMd5IsOffered(String offer) {
        camera.login = new DigestLogin(offer, "secret");
        assertPlays(connector("tcp"));
        assertThat(camera.setups).containsExactly(TCP);
    }

    @Test
    void aCameraMayNeedHelpWithBothItsLoginAndItsTransport() {
        camera.login = new DigestLogin("MD5 SHA-256", "secret");
        camera.tcp = Answer.STATUS_461;
        assertPlays(connector("tcp"));
    }

    @Test
    void withoutMd5TheAlgorithmIsBlamedAndNotThePassword() {
        camera.login = new DigestLogin("SHA-256", "secret");
        assertThatThrownBy(connector("tcp")::get)
                .hasMessageContainingAll("only by SHA-256 digests", "MD5")
                .hasMessageNotContaining("check the user name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MD5", "MD5 SHA-256"})
    void aWrongPasswordIsNamedAndGivenOnceInEachLaterAttempt(String offer) {
        camera.login = new DigestLogin(offer, "other");
        Supplier<Source> connector = connector("tcp");
        assertThatThrownBy(connector::get).hasMessage(Causes.ofStatus(401));
        camera.wrongLogins.set(0);
        assertThatThrownBy(connector::get).hasMessage(Causes.ofStatus(401));
        assertThat(camera.wrongLogins).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -1800, 1})
    void aRateIsKeptWhenTheCamerasClockDoesNotRun(int ticksPerFrame) {
        camera.ticksPerFrame = ticksPerFrame;
        CameraSpec spec = new CameraSpec("door", new FrameSelector(10.0, Long.MAX_VALUE), FrameFormat.AUTO);
        try (Source source = connector("tcp", "secret", spec).get()) {
            List<SourceFrame> taken = Stream.generate(source::next)
                    .limit(150)
                    .filter(SourceFrame::isSelected)
                    .limit(4)
                    .toList();
            assertThat(taken).hasSize(4);
            assertThat(taken.get(3).number()).isBetween(6L, 150L);
        }
    }
}
