package dev.saccade.cli.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.saccade.cli.offline.UnaryLayout.LabelAxis;
import dev.saccade.engine.image.Size;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnaryLayoutTest {
    private static final Path FILE = Path.of("u.npy");
    private static final Size IMAGE = new Size(3, 3);

    @Test
    void aShapeThatFitsBothWaysNeedsTheOption() {
        for (int[] shape : List.of(new int[] {1, 3, 3, 3}, new int[] {9, 9})) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> UnaryLayout.of(FILE, shape, IMAGE, null))
                    .withMessageContaining("--label-axis");
            for (LabelAxis axis : LabelAxis.values()) {
                assertThat(UnaryLayout.of(FILE, shape, IMAGE, axis)).isEqualTo(new UnaryLayout(axis, shape[1], false));
            }
        }
    }

    @Test
    void aCubeIsHeightByWidthByLabelsUnlessTheOptionSaysOtherwise() {
        int[] cube = {3, 3, 3};
        assertThat(UnaryLayout.of(FILE, cube, IMAGE, null)).isEqualTo(new UnaryLayout(LabelAxis.LAST, 3, true));
        assertThat(UnaryLayout.of(FILE, cube, IMAGE, LabelAxis.FIRST).axis()).isEqualTo(LabelAxis.FIRST);
    }
}
