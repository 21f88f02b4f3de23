package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateTest {
    private static com.sun.net.httpserver.Headers headers(String... pairs) {
        var headers = new com.sun.net.httpserver.Headers();
        for (int i = 0; i < pairs.length; i += 2) {
            headers.add(pairs[i], pairs[i + 1]);
        }
        return headers;
    }

    @Test
    void onLoopbackOnlyItsOwnPageIsServed() {
        Gate gate = new Gate(true, Set.of(), null);
        assertThat(gate.isOurs(headers("Host", "127.0.0.1:8420", "Origin", "http://127.0.0.1:8420")))
                .isTrue();
        assertThat(gate.isOurs(headers(
                        "Host", "localhost:9000", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate")))
                .isTrue();
        assertThat(Stream.of(
                        headers(),
                        headers("Host", "other.example:8420"),
                        headers("Host", "127.0.0.1.other.example"),
                        headers("Host", "127.0.0.1:8420", "Origin", "http://127.0.0.1:9999"),
                        headers("Host", "127.0.0.1:8420", "Origin", "null"),
                        headers("Host", "127.0.0.1:8420", "Sec-Fetch-Site", "cross-site")))
                .noneMatch(gate::isOurs);
    }

    @Test
    void beyondLoopbackATokenIsNeeded() {
        assertThatThrownBy(() -> new Gate(false, Set.of(), null)).hasMessageContaining("token");
        Gate gate = new Gate(false, Set.of("Robot.example"), "0123456789abcdef");
        assertThat(gate.isOurs(headers("Host", "robot.example:8420"))).isTrue();
        assertThat(gate.isOurs(headers("Host", "other.example:8420"))).isFalse();
        assertThat(gate.hasToken(headers("Authorization", "Bearer 0123456789abcdef")))
                .isTrue();
        assertThat(Stream.of(headers(), headers("Authorization", "Bearer 0123456789abcdeF")))
                .noneMatch(gate::hasToken);
    }
}
