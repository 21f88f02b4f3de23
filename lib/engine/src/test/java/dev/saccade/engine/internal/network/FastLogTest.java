package dev.saccade.engine.internal.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class FastLogTest {
    @Test
    void itIsTheLogarithmOverTheWholeRangeOfProbabilities() {
        for (double exact = 0; exact > -87; exact -= 0.0137) {
            // A float near -87 is itself spaced by 8e-6.
            assertThat((double) FastLog.of((float) Math.exp(exact))).isCloseTo(exact, within(2e-5));
        }
        assertThat(FastLog.of(0)).isEqualTo(FastLog.of(Float.NaN)).isBetween(-88f, -87f);
    }
}
