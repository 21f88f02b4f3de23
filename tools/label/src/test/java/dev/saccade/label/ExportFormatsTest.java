package dev.saccade.label;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExportFormatsTest {
    @Test
    void charactersThatWindowsMayTakeForSlashesAndDotsCountAsThose() {
        assertThat(List.of("a／．．／．．／b", "a¥..¥b", "＼b", "¥500", "Ｃ：b")).allMatch(CvatExport::mayEscape);
        assertThat(List.of("1／2", "only ¥500", "a..b/c.d")).noneMatch(CvatExport::mayEscape);
    }

    @Test
    void runLengthsDecodeToTheMaskWithItsAreasAndBoxes() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            int width = 1 + random.nextInt(trial < 100 ? 4 : 60);
            int height = 1 + random.nextInt(trial < 100 ? 4 : 60);
            byte[] mask = new byte[width * height];
            int meanRun = 1 << random.nextInt(10);
            for (int i = 0; i < mask.length; i++) {
                mask[i] = i > 0 && random.nextInt(meanRun) > 0 ? mask[i - 1] : (byte) (127 * random.nextInt(3));
            }
            byte[] decoded = new byte[mask.length];
            int covered = 0;
            for (CocoRle rle : CocoRle.ofEachClass(mask, width, height)) {
                List<Integer> positions = positionsOf(rle.counts(), mask.length);
                positions.forEach(at -> decoded[at % height * width + at / height] = (byte) rle.classId());
                var xs = positions.stream().mapToInt(at -> at / height).summaryStatistics();
                var ys = positions.stream().mapToInt(at -> at % height).summaryStatistics();
                assertThat(rle.boundingBox())
                        .containsExactly(
                                xs.getMin(), ys.getMin(), xs.getMax() - xs.getMin() + 1, ys.getMax() - ys.getMin() + 1);
                assertThat(rle.area()).isEqualTo(positions.size());
                covered += rle.area();
            }
            assertThat(covered).isEqualTo(mask.length);
            assertThat(decoded).isEqualTo(mask);
        }
    }

    /** The positions, counted column by column, of the pixels that are set. */
    private static List<Integer> positionsOf(String text, int pixels) {
        List<Integer> counts = new ArrayList<>();
        List<Integer> positions = new ArrayList<>();
        int position = 0;
        for (int at = 0; at < text.length(); ) {
            int value = 0;
            int shift = 0;
            int code;
            do {
                code = text.charAt(at++) - '0';
                value |= (code & 31) << shift;
                shift += 5;
            } while (code >= 32);
            int signed = (value << (32 - shift)) >> (32 - shift);
            int count = counts.size() > 2 ? signed + counts.get(counts.size() - 2) : signed;
            for (int i = 0; counts.size() % 2 == 1 && i < count; i++) {
                positions.add(position + i);
            }
            counts.add(count);
            position += count;
        }
        assertThat(position).isEqualTo(pixels);
        return positions;
    }

    @Test
    void theLabelMapHasDistinctNamesAndColoursWithoutItsOwnSyntax() {
        byte[] palette = CvatExport.palette(List.of("#ff0000", "#FF0000", "#ff0001", "#000000"));
        assertThat(CvatExport.labelMap(List.of("sign: stop", "#1", "car", " car"), palette)
                        .lines()
                        .skip(1))
                .containsExactly("sign_ stop:255,0,0::", "_1:255,0,1::", "car:255,0,3::", "car_3:0,0,0::");
    }
}
