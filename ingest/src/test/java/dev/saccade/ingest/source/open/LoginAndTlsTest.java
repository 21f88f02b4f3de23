package dev.saccade.ingest.source.open;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import dev.saccade.ingest.source.AddressFallback;
import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.DigestLogin;
import dev.saccade.ingest.source.FakeTimeSource;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.WebServer;
import dev.saccade.ingest.source.http.HttpConnector;
import dev.saccade.ingest.source.ros.RosTopic;
import dev.saccade.ingest.source.rtsp.RtspConnector;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins, certificates, and what is said when a connection fails. Host names come from src/test/resources/hosts. */
@Timeout(60)
@Tag("slow")
class LoginAndTlsTest {
    private static final HttpHandler SNAPSHOT = exchange -> WebServer.send(exchange, WebServer.jpeg());

    @TempDir
    static Path folder;

    /** Self-signed, for the name "factory". */
    private static SSLContext selfSigned;
    /** Signed by the authority, for the name camera.test. */
    private static SSLContext signed;

    @BeforeAll
    static void makeCertificates() throws Exception {
        keytool("-genkeypair -keyalg EC -alias authority -dname CN=authority -ext bc:c");
        keytool("-genkeypair -keyalg EC -alias own -dname CN=factory");
        keytool("-genkeypair -keyalg EC -alias signed -dname CN=camera -ext san=dns:camera.test -signer authority");
        char[] password = "password".toCharArray();
        KeyStore all = KeyStore.getInstance(folder.resolve("keys.p12").toFile(), password);
        Map<String, SSLContext> contexts = new HashMap<>();
        for (String alias : List.of("authority", "own", "signed")) {
            Files.write(folder.resolve(alias), all.getCertificate(alias).getEncoded());
            KeyStore one = KeyStore.getInstance("PKCS12");
            one.load(null, null);
            one.setKeyEntry(alias, all.getKey(alias, password), password, all.getCertificateChain(alias));
            KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
            keys.init(one, password);
            contexts.put(alias, SSLContext.getInstance("TLS"));
            contexts.get(alias).init(keys.getKeyManagers(), null, null);
        }
        selfSigned = contexts.get("own");
        signed = contexts.get("signed");
    }

    private static void keytool(String arguments) throws Exception {
        Clips.run(
                folder,
                Stream.concat(
                                Stream.of(Path.of(System.getProperty("java.home"), "bin", "keytool")
                                        .toString()),
                                Stream.of((arguments + " -keystore keys.p12 -storepass password").split(" ", -1)))
                        .toList());
    }

    private static Trust trusting(String alias) {
        return Trust.of(List.of(folder.resolve(alias)), "--source-cert");
    }

    /** Makes one attempt, where a real source would keep trying, and counts up to 20 frames. */
    private static long frames(String typed, Trust trust, Duration timeout) {
        Address address = Address.parse(typed);
        Function<Address.Interpretation, Source> connector = switch (address.scheme()) {
            case "ws", "wss" -> reading -> new RosTopic(address, trust, "/image", Clips.camera("door"), timeout);
            case "rtsp", "rtsps" -> new RtspConnector(address, Clips.camera("door"), trust, timeout, "tcp")::connect;
            default ->
                new HttpConnector(address, Clips.camera("door"), trust, timeout, 1000, new FakeTimeSource())::connect;
        };
        try (Source source = new AddressFallback(address.interpretations(), connector).get()) {
            return Stream.generate(source::next)
                    .limit(20)
                    .takeWhile(Objects::nonNull)
                    .count();
        }
    }

    private static long frames(String typed, Trust trust) {
        return frames(typed, trust, Duration.ofSeconds(20));
    }

    private static void assertFails(String typed, Trust trust, String cause) {
        Duration timeout = cause.equals("timeout") ? Duration.ofMillis(300) : Duration.ofSeconds(20);
        assertThatThrownBy(() -> frames(typed, trust, timeout))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining(cause)
                .satisfies(error -> {
                    StringWriter trace = new StringWriter();
                    error.printStackTrace(new PrintWriter(trace));
                    assertThat(trace.toString()).doesNotContain("secret");
                });
    }

    /** {@code offer} is Basic, or the algorithms of a {@link DigestLogin}. */
    private static HttpHandler behindLogin(String offer, String password, HttpHandler content) {
        DigestLogin digest = new DigestLogin(offer, password);
        String basic = "Basic " + Base64.getEncoder().encodeToString(("me:" + password).getBytes(UTF_8));
        return exchange -> {
            String given = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
            if (offer.equals("Basic")
                    ? given.equals(basic)
                    : digest.accepts("GET", exchange.getRequestURI().toString(), given)) {
                content.handle(exchange);
            } else {
                exchange.getResponseHeaders()
                        .put(
                                "WWW-Authenticate",
                                offer.equals("Basic") ? List.of("Basic realm=\"cam\"") : digest.challenges());
                exchange.sendResponseHeaders(401, -1);
            }
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SHA-256",
                "sha-256",
                "SHA-256 MD5",
                "MD5 SHA-256",
                "SHA-256+MD5",
                "MD5-sess",
                "SHA-256-sess",
                "SHA-512-256",
                "SHA-512-256-sess",
                "SHA3-256 MD5",
                "SHA3-256+MD5"
            })
    void anHttpCameraIsLoggedInToByAnyKnownDigestThatItOffers(String offer) throws IOException {
        try (WebServer server = new WebServer(behindLogin(offer, "secret", SNAPSHOT))) {
            assertThat(frames(server.url("/snap").replace("://", "://me:secret@"), Trust.SYSTEM))
                    .isEqualTo(20);
        }
    }

    @Test
    void anUnknownDigestIsBlamedAndNotThePassword() throws IOException {
        try (WebServer server = new WebServer(behindLogin("SHA3-256", "secret", SNAPSHOT))) {
            assertFails(server.url("/").replace("://", "://me:secret@"), Trust.SYSTEM, "only by SHA3-256 digests");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"p@ss#w/o?r:d", "two words", "100%", "50%25+", "pä€ß"})
    void aPasswordLogsInAsTypedAndEncoded(String password) throws IOException {
        for (String scheme : List.of("Basic", "MD5")) {
            try (WebServer server = new WebServer(behindLogin(scheme, password, SNAPSHOT))) {
                for (String typed :
                        List.of(password, URLEncoder.encode(password, UTF_8).replace("+", "%20"))) {
                    assertThat(frames(server.url("/snap?a=b").replace("://", "://me:" + typed + "@"), Trust.SYSTEM))
                            .isEqualTo(20);
                }
                assertFails(server.url("/secret").replace("://", "://me:secret@"), Trust.SYSTEM, "login was refused");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"S3cret", "a#b", "a b/?@ä", "100%", "a+b%41"})
    void aLoginInTheQueryArrivesWhole(String password) throws IOException {
        try (WebServer server = new WebServer(exchange -> {
            boolean right = URLDecoder.decode(exchange.getRequestURI().getRawQuery(), UTF_8)
                    .equals("user=me@example.test&pwd=" + password);
            WebServer.send(exchange, right ? WebServer.jpeg() : "<html>no</html>".getBytes(UTF_8));
        })) {
            assertThat(frames(server.url("/video.cgi?user=me@example.test&pwd=" + password), Trust.SYSTEM))
                    .isEqualTo(20);
        }
    }

    @Test
    void aLoginDoesNotFollowARedirectToAnotherServer() throws IOException {
        try (WebServer other = new WebServer(behindLogin("Basic", "secret", SNAPSHOT));
                WebServer named = new WebServer(
                        behindLogin("Basic", "secret", exchange -> WebServer.redirect(exchange, other.url("/"))))) {
            assertFails(named.url("/").replace("://", "://me:secret@"), Trust.SYSTEM, "login was refused");
            assertThat(other.requests).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https", "rtsp", "rtsps", "ws", "wss"})
    void aFailureIsNamedWithoutItsSecrets(String scheme) throws IOException {
        String start = scheme + "://me:secret@";
        assertFails(start + "unknown.test/secret", Trust.SYSTEM, "unknown host");
        int port;
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            port = silent.getLocalPort();
            assertFails(start + "127.0.0.1:" + port + "/a?key=secret", Trust.SYSTEM, "timeout");
        }
        assertFails(start + "127.0.0.1:" + port + "/a?key=secret", Trust.SYSTEM, "onnection refused");
    }

    @ParameterizedTest
    @CsvSource({"http, 404, not found", "http, 403, login", "http, 500, 500", "ws, 401, login", "ws, 404, not found"})
    void anErrorStatusIsNamed(String scheme, int status, String cause) throws IOException {
        try (WebServer server = new WebServer(exchange -> exchange.sendResponseHeaders(status, -1))) {
            assertFails(server.url("/secret").replace("http", scheme), Trust.SYSTEM, cause);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https", "rtsp", "rtsps", "ws"})
    void anInterruptEndsTheWaitForASilentServer(String scheme) throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Source source = new Sources(
                            List.of(),
                            List.of("image"),
                            false,
                            new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.JPEG),
                            Duration.ofHours(1),
                            "tcp",
                            Trust.SYSTEM,
                            false)
                    .open(List.of(scheme + "://127.0.0.1:" + silent.getLocalPort()))
                    .get(0);
            CompletableFuture<SourceFrame> result = new CompletableFuture<>();
            Thread reader = new Thread(() -> result.complete(source.next()));
            reader.start();
            try (var connection = silent.accept()) {
                assertThat(connection.getInputStream().read()).isPositive();
                reader.interrupt();
                assertThat(result.get()).isNull();
            }
        }
    }

    @Test
    void aSelfSignedCertificateIsAcceptedOnlyWhenGivenAndThenUnderAnyName() throws IOException {
        try (WebServer server = new WebServer(selfSigned, SNAPSHOT)) {
            assertThat(frames(server.url("/"), trusting("own"))).isEqualTo(20);
            for (String scheme : List.of("https", "rtsps", "wss")) {
                String url = server.url("/secret").replace("https", scheme);
                assertFails(url, Trust.SYSTEM, "certificate is not signed by a trusted authority");
                assertFails(url, trusting("authority"), "--source-cert");
            }
        }
    }

    /** The server is no rosbridge, so the furthest that a connection can get is its plain 200. */
    @Test
    void aWebSocketPassesTheCertificateCheckAndLogsIn() throws IOException {
        try (WebServer server = new WebServer(selfSigned, behindLogin("Basic", "secret#1", SNAPSHOT))) {
            assertFails("wss://me:secret#1@127.0.0.1:" + server.port() + "/?a=b c|d", trusting("own"), "status 200");
        }
    }

    @Test
    void anAuthorityVouchesOnlyForTheNamesThatItSigned() throws IOException {
        try (WebServer server = new WebServer(signed, SNAPSHOT)) {
            assertThat(frames("https://camera.test:" + server.port(), trusting("authority")))
                    .isEqualTo(20);
            assertThat(frames(server.url("/"), trusting("signed"))).isEqualTo(20);
            for (String origin :
                    List.of("https://other.test:", "https://127.0.0.1:", "rtsps://127.0.0.1:", "wss://other.test:")) {
                assertFails(origin + server.port(), trusting("authority"), "another host name");
            }
        }
    }

    @Test
    void segmentsAndRedirectsAreCheckedLikeTheAddressItself() throws Exception {
        Clips.make(folder, 1, "a.ts");
        try (WebServer segments = new WebServer(selfSigned, WebServer.files(folder, WebServer.Style.LENGTH));
                WebServer plain = new WebServer(exchange -> WebServer.send(
                        exchange,
                        ("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + segments.url("/a.ts")
                                        + "\n#EXT-X-ENDLIST\n")
                                .getBytes(UTF_8)));
                WebServer upgrade = new WebServer(exchange -> WebServer.redirect(exchange, segments.url("/a.ts")));
                WebServer downgrade =
                        new WebServer(selfSigned, exchange -> WebServer.redirect(exchange, plain.url("/")))) {
            for (WebServer server : List.of(plain, upgrade)) {
                assertFails(server.url("/secret"), Trust.SYSTEM, "certificate");
                assertThat(frames(server.url("/"), trusting("own"))).isEqualTo(10);
            }
            assertFails(downgrade.url("/"), trusting("own"), "from https:// to http://");
        }
    }

    @Test
    void aFileThatHoldsNoCertificateIsRefused() {
        assertThatThrownBy(() -> trusting("keys.p12")).hasMessageContaining("must hold certificates");
        assertThatThrownBy(() -> trusting("gone.pem")).hasMessageContaining("cannot read");
    }
}
