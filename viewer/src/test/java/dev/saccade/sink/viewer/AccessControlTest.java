package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AccessControlTest {
    private static com.sun.net.httpserver.Headers headers(String... pairs) {
        var headers = new com.sun.net.httpserver.Headers();
        for (int i = 0; i < pairs.length; i += 2) {
            headers.add(pairs[i], pairs[i + 1]);
        }
        return headers;
    }

    @Test
    void onLoopbackOnlyItsOwnPageIsServed() {
        AccessControl accessControl = new AccessControl(true, Set.of(), null);
        assertThat(accessControl.isSameOrigin(headers("Host", "127.0.0.1:8420", "Origin", "http://127.0.0.1:8420")))
                .isTrue();
        assertThat(accessControl.isSameOrigin(headers(
                        "Host", "localhost:9000", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate")))
                .isTrue();
        assertThat(Stream.of(
                        headers(),
                        headers("Host", "other.example:8420"),
                        headers("Host", "127.0.0.1.other.example"),
                        headers("Host", "127.0.0.1:8420", "Origin", "http://127.0.0.1:9999"),
                        headers("Host", "127.0.0.1:8420", "Origin", "null"),
                        headers("Host", "127.0.0.1:8420", "Sec-Fetch-Site", "cross-site")))
                .noneMatch(accessControl::isSameOrigin);
    }

    @Test
    void beyondLoopbackATokenIsNeeded() {
        assertThatThrownBy(() -> new AccessControl(false, Set.of(), null)).hasMessageContaining("token");
        AccessControl accessControl = new AccessControl(false, Set.of("Robot.example"), "0123456789abcdef");
        assertThat(accessControl.isSameOrigin(headers("Host", "robot.example:8420")))
                .isTrue();
        assertThat(accessControl.isSameOrigin(headers("Host", "other.example:8420")))
                .isFalse();
        assertThat(accessControl.hasToken(headers("Authorization", "Bearer 0123456789abcdef")))
                .isTrue();
        assertThat(Stream.of(headers(), headers("Authorization", "Bearer 0123456789abcdeF")))
                .noneMatch(accessControl::hasToken);
    }
}
