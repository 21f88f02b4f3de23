package dev.saccade.ingest.source.image;

import static dev.saccade.ingest.source.HeifWriter.box;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Frames;
import dev.saccade.ingest.source.HeifWriter;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.WebServer;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeifTest {
    /** The codecs' losses come to 2, a wrong range to 7, and a wrong turn or tile to over 20. */
    private static final double TOLERANCE = 3;

    private static final int TILES = 6;

    @TempDir
    static Path folder;

    /** The tiles' own headers do not say that they use the full range. */
    @BeforeAll
    static void cutAPictureIntoTiles() throws Exception {
        StringBuilder outputs = new StringBuilder("-vf format=rgb24 whole.png");
        for (int i = 0; i < TILES; i++) {
            String tile = " -vf crop=64:64:" + i % 3 * 64 + ":" + i / 3 * 64
                    + ",scale=out_range=full,format=yuv420p,setparams=range=tv -c:v ";
            outputs.append(tile + "libx265 -crf 8 -x265-params log-level=none:info=0 heic" + i + ".mp4");
            outputs.append(tile + "libaom-av1 -crf 8 -cpu-used 8 avif" + i + ".mp4");
        }
        Clips.ffmpeg(folder, "-f lavfi -i testsrc2=s=192x128:r=1:d=1,format=rgb24,gblur=sigma=4 " + outputs);
    }

    /** As a phone saves it: a thumbnail comes first, and a grid of 180x120 has a gain map beside it. */
    private static byte[] photograph(String format, byte[]... transforms) throws IOException {
        HeifWriter file = new HeifWriter();
        byte[] other = Files.readAllBytes(folder.resolve(format + "5.mp4"));
        short thumbnail = file.picture(other, 64, 64);
        short gainMap = file.grid(List.of(file.picture(other, 64, 64)), 1, 64, 64);
        List<Short> tiles = new ArrayList<>();
        for (int i = 0; i < TILES; i++) {
            tiles.add(file.picture(Files.readAllBytes(folder.resolve(format + i + ".mp4")), 64, 64));
        }
        byte[] fullRange = box("colr", "nclx", (short) 1, (short) 13, (short) 6, (byte) 0x80);
        byte[][] properties =
                Stream.concat(Stream.of(fullRange), Stream.of(transforms)).toArray(byte[][]::new);
        short grid = file.grid(tiles, 3, 180, 120, properties);
        file.refer("thmb", thumbnail, List.of(grid));
        file.refer("auxl", gainMap, List.of(grid));
        return file.toFile(grid);
    }

    @ParameterizedTest
    @CsvSource({
        "heic, none, null",
        "avif, none, null",
        "heic, irot1, transpose=cclock",
        "heic, irot2, hflip;vflip",
        "avif, irot3, transpose=clock",
        "heic, imir0, vflip",
        "heic, irot3 imir1, transpose=clock;hflip",
        "heic, clap irot1, crop=100:60:50:10;transpose=cclock"
    })
    void aPhotographIsWholeAndAsAViewerShowsIt(String format, String transforms, String filters) throws Exception {
        byte[][] boxes = Stream.of(transforms.split(" ", -1))
                .filter(name -> !name.equals("none"))
                .map(name -> name.equals("clap")
                        ? box(name, 100, 1, 60, 1, 20, 2, -20, 1)
                        : box(name.substring(0, 4), Byte.parseByte(name.substring(4))))
                .toArray(byte[][]::new);
        Path photos = Files.createTempDirectory(folder, null);
        Path file = Files.write(photos.resolve("a." + format), photograph(format, boxes));
        Clips.ffmpeg(folder, "-i whole.png -vf crop=180:120:0:0," + filters.replace(';', ',') + " expected.png");
        byte[] expected = Files.readAllBytes(folder.resolve("expected.png"));
        for (Path source : List.of(file, photos)) {
            assertThat(Frames.of(source))
                    .singleElement()
                    .satisfies(frame -> assertThat(Frames.difference(frame.image(), expected))
                            .isLessThan(TOLERANCE));
        }
    }

    @Test
    void aPhotographIsKnownByItsContentUnderAnyNameAndOverHttp() throws IOException {
        List<String> names = new ArrayList<>();
        try (WebServer server = new WebServer(WebServer.files(folder, WebServer.Style.RANGES))) {
            for (String name : List.of("renamed.jpg", "download")) {
                names.add(Files.write(folder.resolve(name), photograph("heic")).toString());
            }
            names.add(server.url("/download"));
            for (Source source : Sources.IMAGES.open(names)) {
                try (source) {
                    assertThat(ImageHeader.read(source.next().image())).isEqualTo(new ImageHeader(true, 180, 120));
                }
            }
        }
    }

    @Test
    void aPhotographThatIsCutShortIsNamedWithTheCause() throws IOException {
        byte[] whole = photograph("heic");
        Path file = Files.write(folder.resolve("cut.heic"), Arrays.copyOf(whole, whole.length - 100));
        assertThatThrownBy(() -> Frames.of(file)).hasMessageContainingAll("cut.heic", "cut short");
    }

    @Test
    void aDamagedHeaderIsRefusedOrGivesAPicture() throws IOException {
        byte[] whole = photograph("heic", box("clap", 100, 1, 60, 1, 0, 1, 0, 1));
        Random random = new Random(3);
        for (int trial = 0; trial < 100; trial++) {
            byte[] damaged = whole.clone();
            random.ints(3, 12, 2400).forEach(at -> damaged[at] = (byte) random.nextInt());
            try {
                assertThat(ImageHeader.read(ImageFiles.forTopic(damaged, new BitDepth()))
                                .jpeg())
                        .isTrue();
            } catch (BadImageException refused) {
                assertThat(refused.getMessage()).containsAnyOf("HEI", "a side must be", "converted");
            }
        }
    }
}
