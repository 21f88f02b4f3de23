package dev.saccade.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URLEncoder;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rtsp://cam/live|rtsp://cam||/live",
                "RTSP://my_cam.local:554|rtsp://my_cam.local:554||",
                "rtsp://me:p@ss@cam/live|rtsp://cam|me:p@ss|/live",
                "rtsp://me:p#ss@cam/live|rtsp://cam|me:p#ss|/live",
                "rtsp://me:2024#Cam@cam/live|rtsp://cam|me:2024#Cam|/live",
                "rtsp://me:12?34@10.0.0.5/live|rtsp://10.0.0.5|me:12?34|/live",
                "rtsp://me:a/b?c:d e@cam/live|rtsp://cam|me:a/b?c:d e|/live",
                "rtsp://me:p@ss/word@10.0.0.5/live|rtsp://10.0.0.5|me:p@ss/word|/live",
                "rtsp://me:p@ss#w/o?r:d@cam.local/live|rtsp://cam.local|me:p@ss#w/o?r:d|/live",
                "rtsp://me@example.test:100% pä+ss@cam/a b|rtsp://cam|me@example.test:100% pä+ss|/a%20b",
                "rtsp://me:p%40ss%2F@cam/live|rtsp://cam|me:p@ss/|/live",
                "rtsp://me:p@ss@[fe80::1%25eth0]:554/live|rtsp://[fe80::1%25eth0]:554|me:p@ss|/live",
                "http://cam/v.cgi?user=me@example.test&pwd=S3cret|http://cam||/v.cgi?user=me@example.test&pwd=S3cret",
                "http://cam:81/v?pwd=S3cret&user=me@example.test|http://cam:81||/v?pwd=S3cret&user=me@example.test",
                "http://me:pw@cam.local/v?user=me@example.test|http://cam.local|me:pw|/v?user=me@example.test",
                "http://[::1]:81?to=me@10.0.0.5|http://[::1]:81||?to=me@10.0.0.5",
                "http://cdn.example.test/live@123/a.m3u8#t=5|http://cdn.example.test||/live@123/a.m3u8",
                "rtsp://cam.local:554/user=me&password=p@ss|rtsp://cam.local:554||/user=me&password=p@ss",
                "rtsp://me:pw@10.0.0.5/live@main|rtsp://10.0.0.5|me:pw|/live@main"
            })
    void anAddressIsReadAsItWasMeant(String typed, String shown, String login, String target) {
        Address address = Address.parse(typed);
        Address.Interpretation first = address.interpretations().get(0);
        assertThat(address).hasToString(shown);
        assertThat(first.login().isEmpty() ? null : first.user() + ":" + first.password())
                .isEqualTo(login);
        assertThat(first.target()).isEqualTo(target == null ? "" : target);
        assertThat(first).hasToString("(secret)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rtsp://me:123/secret@cam/live",
                "rtsp://me:123/secret@10.0.0.5/live",
                "rtsp://me:pw@secret/live@main",
                "rtsp://me:p@secret.test/x@10.0.0.5/live",
                "rtsp://me:p@secret/x?y=z@10.0.0.5/live",
                "rtsp://me:p@secret/x@10.0.0.5:99999/live",
                "rtsp://me:p@secret.test/=@10.0.0.5/live",
                "http://me:p@secret/w?x=1@cam.local/video",
                "http://me:p@secret/w?x=1@cam.local",
                "rtsp://me.too:12/secret=@10.0.0.5/live",
                "http://cam:80?secret@example.test",
                "http://secret/token@10.0.0.5/video"
            })
    void twoPossibleHostsAreRefusedWithAWayToWriteIt(String typed) {
        assertThatThrownBy(() -> Address.parse(typed))
                .hasMessageContainingAll("two ways", "%40")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rtsp://me:secret", "rtsp://me:secret@", "rtsp://me:secret@::1/a", "http:///secret"})
    void anAddressWithNoHostIsRefusedUnquoted(String typed) {
        assertThatThrownBy(() -> Address.parse(typed))
                .hasMessageContaining("no valid host")
                .hasMessageNotContaining("secret");
    }

    @Test
    void whatMayOrMayNotBeAnEscapeIsTriedBothWays() {
        assertThat(Address.parse("rtsp://me:50%25@cam").interpretations())
                .map(Address.Interpretation::password)
                .containsExactly("50%", "50%25");
        assertThat(Address.parse("http://cam/v?pwd=a#b%41+").interpretations())
                .map(Address.Interpretation::target)
                .containsExactly("/v?pwd=a", "/v?pwd=a%23b%41+", "/v?pwd=a%23b%2541%2B");
        assertThat(Address.parse("http://me:p@ss@cam/a%20b?c=d").interpretations())
                .hasSize(1);
    }

    @Test
    void noPasswordIsEverTakenForTheHostAndAnEncodedOneIsNeverRefused() {
        Random random = new Random(1);
        String alphabet = "@#/?:% =&+ab12ä";
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            StringBuilder typed = new StringBuilder();
            random.ints(1 + random.nextInt(10), 0, alphabet.length()).forEach(at -> typed.append(alphabet.charAt(at)));
            String password = typed.toString();
            String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
            assertThat(Address.parse("rtsp://me:" + encoded + "@10.0.0.5/live")
                            .interpretations()
                            .get(0)
                            .password())
                    .isEqualTo(password);
            List<Address.Interpretation> interpretations;
            try {
                Address address = Address.parse("rtsp://me:" + password + "@10.0.0.5/live");
                assertThat(address.host()).as(password).isEqualTo("10.0.0.5");
                interpretations = address.interpretations();
            } catch (IllegalArgumentException e) {
                refused++;
                continue;
            }
            assertThat(interpretations).map(Address.Interpretation::password).contains(password);
        }
        assertThat(refused)
                .as("refused, of passwords that are mostly punctuation")
                .isLessThan(600);
    }
}
