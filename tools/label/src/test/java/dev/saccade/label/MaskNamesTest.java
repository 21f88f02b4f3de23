package dev.saccade.label;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaskNamesTest {
    @ParameterizedTest
    @CsvSource({
        "a.jpg sub/a.JPEG v1.2/b.c.png, a.png sub/a.png v1.2/b.c.png",
        "a.jpg a.png b.jpg, a.jpg.png a.png.png b.png",
        "A.jpg a.png, A.jpg.png a.png.png",
        "A.jpg a.jpg, A.jpg.png a.jpg~2.png",
        "A.jpg a.jpg a.jpg~2.bmp, A.jpg.png a.jpg~3.png a.jpg~2.png",
        "Sub/a.jpg sub/a.png, Sub/a.jpg.png sub/a.png.png",
        "a.jpg a.png a.jpg.png, a.jpg.png a.png.png a.jpg.png.png",
        "a.jpg a.png/b.jpg, a.jpg.png a.png/b.png",
        "\u00e9.jpg e\u0301.png, \u00e9.jpg.png e\u0301.png.png"
    })
    void namesStayApartOnAnyDiskWhateverTheOrder(String photographs, String masks) {
        List<String> names = List.of(photographs.split(" "));
        Map<String, String> assigned = MaskNames.assign(names);
        assertThat(names.stream().map(assigned::get)).containsExactly(masks.split(" "));

        List<String> shuffled = new ArrayList<>(names);
        Collections.shuffle(shuffled, new Random(1));
        assertThat(MaskNames.assign(shuffled)).isEqualTo(assigned);
    }

    @Test
    void namesAHundredThousandThatAllCollide() {
        List<String> names = IntStream.range(0, 100_000)
                .mapToObj(i -> i / 1000 + "/" + i / 2 + (i % 2 == 0 ? ".jpg" : ".png"))
                .toList();
        Map<String, String> assigned = MaskNames.assign(names);
        assertThat(names.stream()
                        .filter(name -> (name + ".png").equals(assigned.get(name)))
                        .count())
                .isEqualTo(100_000);
    }
}
