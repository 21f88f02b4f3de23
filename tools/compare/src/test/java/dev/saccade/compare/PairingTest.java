package dev.saccade.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class PairingTest {
    private static StoredMask mask(
            String camera, long frame, long offset, boolean replayed, Long captureNs, String file) {
        return new StoredMask(
                camera, frame, null, 0, offset, replayed, captureNs, file, null, Optional::empty, Optional::empty);
    }

    private static List<String> pairs(List<StoredMask> first, List<StoredMask> second) {
        return Pairing.of(first, second).pairs().stream()
                .map(pair -> pair.first().sourceOffset() + "=" + pair.second().sourceOffset())
                .toList();
    }

    @Test
    void twoRunsWhoseCamerasCameInAnotherOrderArePairedByCameraAndNumber() {
        assertThat(pairs(
                        List.of(
                                mask("a", 0, 0, false, 0L, null),
                                mask("a", 1, 1, false, 40L, null),
                                mask("b", 0, 2, false, 0L, null)),
                        List.of(
                                mask("b", 0, 0, false, 0L, null),
                                mask("a", 0, 1, false, 0L, null),
                                mask("a", 1, 2, false, 40L, null))))
                .containsExactly("0=1", "1=2", "2=0");
    }

    @Test
    void aReplayIsPairedByItsRecordsWhateverTheNumbersAndItsLatestMaskCounts() {
        StoredMask latest = mask("a", 1, 8, true, null, null);
        Pairing pairing = Pairing.of(
                List.of(mask("a", 0, 3, false, null, null), mask("a", 5, 8, false, null, null)),
                List.of(mask("a", 0, 8, true, null, null), latest));
        assertThat(pairing.pairs())
                .singleElement()
                .matches(pair -> pair.first().frame() == 5 && pair.second().equals(latest));
        assertThat(List.of(pairing.onlyInFirst(), pairing.onlyInSecond())).containsExactly(1, 0);
    }

    @Test
    void runsThatBeganToCountOneTopicAtDifferentOffsetsArePairedByRecord() {
        BiFunction<Integer, Integer, StoredMask> mask = (frame, offset) -> new StoredMask(
                "a", frame, "topic", 0, offset, false, null, null, null, Optional::empty, Optional::empty);
        assertThat(pairs(List.of(mask.apply(0, 6), mask.apply(1, 7)), List.of(mask.apply(0, 7), mask.apply(1, 8))))
                .containsExactly("7=7");
    }

    @Test
    void aClipThatEachSideHasRunTwiceCountsOnce() {
        assertThat(pairs(
                        List.of(mask("a", 0, 0, false, 0L, null), mask("a", 0, 10, false, 0L, null)),
                        List.of(mask("a", 0, 20, false, 0L, null), mask("a", 0, 30, false, 0L, null))))
                .containsExactly("10=30");
    }

    @Test
    void theSameNumberAtAnotherTimeIsAnotherFrame() {
        assertThat(pairs(List.of(mask("a", 0, 0, false, 1L, null)), List.of(mask("a", 0, 0, false, 2L, null))))
                .isEmpty();
    }

    @Test
    void aFolderThatHasGainedAFileIsPairedByFileName() {
        assertThat(pairs(
                        List.of(mask("old", 0, 0, false, 0L, "b.jpg")),
                        List.of(mask("new", 0, 0, false, 0L, "a.jpg"), mask("new", 1, 1, false, 66L, "b.jpg"))))
                .containsExactly("0=1");
    }
}
