package dev.saccade.cli.site;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SiteWatcherTest {
    private final AtomicLong clock = new AtomicLong();
    private final List<String> events = new ArrayList<>();
    private boolean modelMissing;
    private Path file;
    private SiteWatcher watcher;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        file = Files.writeString(folder.resolve("site.yaml"), "cameras: [{id: a}]");
        watcher = new SiteWatcher(
                Site.read(file), SiteWatcher.SETTLE_TIME, List.of(listener("sources"), listener("models")), clock::get);
        pass(1000);
        events.clear();
    }

    private SiteListener listener(String name) {
        return site -> {
            if (modelMissing && name.equals("models")) {
                throw new IllegalArgumentException("there is no model");
            }
            return new SiteListener.Change(
                    () -> events.add(name + " " + site.ids()), () -> events.add(name + " discarded"));
        };
    }

    private void pass(int milliseconds) {
        for (int elapsed = 0; elapsed < milliseconds; elapsed += 250) {
            clock.addAndGet(Duration.ofMillis(250).toNanos());
            watcher.poll();
        }
    }

    @Test
    void aFileThatIsStillBeingWrittenIsNotApplied() throws IOException {
        Files.writeString(file, "cameras:\n- id: b\n");
        pass(500);
        Files.delete(file);
        pass(250);
        Files.writeString(file, "cameras:\n- id: b\n- id: a\n");
        pass(2000);
        assertThat(events).containsExactly("models [b, a]", "sources [b, a]");
        assertThat(watcher.isValid()).isTrue();
    }

    @Test
    void aBadOrMissingFileChangesNothingUntilItIsMended() throws IOException {
        Files.writeString(file, "cameras: [{id: b, fps: many}]");
        pass(1000);
        assertThat(watcher.isValid()).isFalse();
        Files.delete(file);
        pass(1000);
        assertThat(watcher.isValid()).isFalse();
        assertThat(events).isEmpty();
        Files.writeString(file, "cameras: [{id: b}]");
        pass(1000);
        assertThat(watcher.isValid()).isTrue();
        assertThat(events).containsExactly("models [b]", "sources [b]");
    }

    @Test
    void anEditThatOnePartRefusesIsDiscardedByAllAndTriedAgain() throws IOException {
        modelMissing = true;
        Files.writeString(file, "cameras: [{id: b}]");
        pass(1000);
        modelMissing = false;
        pass(10_000);
        assertThat(events).containsExactly("sources discarded", "models [b]", "sources [b]");
    }

    @Test
    void theLogNamesWhatAnEditChanged() {
        Site before = SiteParser.parse(file, "cameras: [{id: a}, {id: b}, {id: c}]".getBytes(UTF_8));
        Site after = SiteParser.parse(file, "\ncameras: [{id: d}, {id: b, fps: 1}, {id: a}]".getBytes(UTF_8));
        assertThat(after.changesSince(before)).isEqualTo("added d, changed b (fps), removed c");
    }
}
