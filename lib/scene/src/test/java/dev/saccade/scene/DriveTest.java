package dev.saccade.scene;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DriveTest {
    @Test
    void aSeedAndATimeFixThePicture() {
        assertThat(new Drive(3, 160, 120).at(4).bgr())
                .isEqualTo(new Drive(3, 160, 120).at(4).bgr())
                .isNotEqualTo(new Drive(4, 160, 120).at(4).bgr());
    }

    @Test
    void theBuiltInDriveShowsEveryClass() {
        Drive drive = new Drive(Drive.BUILT_IN_SEED, 240, 180);
        Set<Integer> seen = new HashSet<>();
        for (int second = 0; second < 20; second += 2) {
            for (byte label : drive.at(second).labels()) {
                seen.add((int) label);
            }
        }
        assertThat(seen).hasSize(Kind.values().length);
    }
}
