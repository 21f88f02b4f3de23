package dev.saccade.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.URLEncoder;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every address, on seeded random ones. */
class AddressPropertiesTest {
    private static final List<String> PIECES = List.of(
            "@",
            ":",
            "/",
            "?",
            "#",
            "%",
            "%4",
            "%41",
            "%ff",
            "=",
            "&",
            "+",
            ".",
            "[",
            "]",
            "::1",
            " ",
            "\r\n",
            "\0",
            "\\",
            "$1",
            "a",
            "ä",
            "\uD83D\uDE00",
            "80",
            "0",
            "99999",
            "cam.local",
            "10.0.0.5");
    private static final List<String> HOSTS =
            List.of("cam", "my_cam.local", "10.0.0.5", "[::1]", "[fe80::1%25eth0]", "kamera-süd.test");

    private final Random random = new Random(1);

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String text(int maxPieces) {
        return Stream.generate(() -> any(PIECES))
                .limit(1 + random.nextInt(maxPieces))
                .collect(Collectors.joining());
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    @Test
    void anyTextIsRefusedUnquotedOrGivesPartsThatAreSafeToSend() {
        int read = 0;
        for (int i = 0; i < 20_000; i++) {
            String typed = any(List.of("rtsp://", "http://")) + text(9);
            Throwable refusal = catchThrowable(() -> Address.parse(typed));
            if (refusal != null) {
                assertThat(refusal).as(typed).isExactlyInstanceOf(IllegalArgumentException.class);
                assertThat(refusal.getMessage())
                        .containsAnyOf("two ways", "no valid host")
                        .doesNotContain("cam.local");
                continue;
            }
            read++;
            Address address = Address.parse(typed);
            assertThat(address.port()).as(typed).isBetween(-1, 65_535).isNotZero();
            assertThat(Address.parse(address.toString())).hasToString(address.toString());
            assertThat(address.streamTag()).matches("([0-9a-f]{6})?");
            for (Address.Interpretation interpretation : address.interpretations()) {
                assertThat(interpretation.target()).as(typed).matches("([/?#][!-~]*)?");
                assertThat(interpretation.login()).as(typed).doesNotContainPattern("[@/?#\\p{Cntrl}]");
                assertThat(interpretation.user() + interpretation.password()).hasSizeLessThan(typed.length());
            }
        }
        assertThat(read).isGreaterThan(1000);
    }

    @Test
    void anAddressThatFollowsTheStandardGivesBackItsParts() {
        for (int i = 0; i < 5000; i++) {
            String user = text(3).replace(":", "");
            String password = text(6);
            String host = any(HOSTS);
            String port = any(List.of("", ":554", ":65535"));
            String target = any(List.of("", "/", "/" + encoded(text(4)))) + any(List.of("", "?q=" + encoded(text(4))));
            String typed = "rtsp://" + encoded(user) + ":" + encoded(password) + "@" + host + port + target;
            Address address = Address.parse(typed);
            Address.Interpretation first = address.interpretations().get(0);
            assertThat(List.of(first.user(), first.password(), address.hostAndPort(), first.target()))
                    .as(typed)
                    .containsExactly(user, password, host + port, target);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rtsp://me:SECRET@10.0.0.5/Streaming/Channels/N01",
                "rtsp://10.0.0.5/cam/realmonitor?channel=N&subtype=0&authbasic=SECRET",
                "rtsp://10.0.0.5/user=me&password=SECRET&channel=N&stream=0.sdp",
                "rtsp://10.0.0.5/user=me_password=SECRET_channel=N_stream=0.sdp?real_stream",
                "http://10.0.0.5/video.cgi?loginuse=me&loginpas=SECRET&n=N",
                "http://10.0.0.5/video?magic=SECRET&camera=doorN",
                "http://10.0.0.5/video?stream_key=SECRET&session_id=SECRET&id=doorN",
                "http://10.0.0.5/doorN/a.m3u8;jsessionid=SECRET?SECRET",
                "http://10.0.0.5/api/stream.mp4?src=rtsp://me:SECRET@10.0.0.6/doorN"
            })
    void theTagFollowsTheStreamAndNotThePassword(String form) {
        List<String> tags = Stream.of("1", "2", "3")
                .map(channel -> form.replace("N", channel))
                .flatMap(stream -> Stream.generate(() -> "p" + encoded(text(5)) + any(List.of("", "_x", "/y")))
                        .limit(100)
                        .map(secret ->
                                Address.parse(stream.replace("SECRET", secret)).streamTag())
                        .distinct())
                .toList();
        assertThat(tags).hasSize(3).doesNotHaveDuplicates();
    }

    @Test
    void tagsAreTheSameInEveryRelease() {
        assertThat(Address.parse("rtsp://cam/live/?pwd=x").streamTag()).isEqualTo("61b1b0");
        assertThat(Address.parse("rtsp://cam/live?subtype=0&channel=1").streamTag())
                .isEqualTo("91e357");
        assertThat(Address.parse("rtsp://me:x@cam/?token=x").streamTag()).isEmpty();
    }

    @ParameterizedTest
    @Timeout(30)
    @ValueSource(strings = {"a", "@", "@a#", "@a/", "a=", "_a", "%", "?"})
    void aHugeAddressIsReadOrRefusedQuickly(String piece) {
        assertThat(catchThrowable(() -> Address.parse("rtsp://cam/" + piece.repeat(20_000))))
                .hasMessageContaining("at most");
        Throwable refusal = catchThrowable(() -> {
            Address address = Address.parse("rtsp://me:x" + piece.repeat(2500) + "@cam/" + piece.repeat(2500));
            assertThat(address.streamTag() + address.interpretations()).isNotEmpty();
        });
        assertThat(refusal == null || refusal instanceof IllegalArgumentException)
                .as("%s", refusal)
                .isTrue();
    }
}
