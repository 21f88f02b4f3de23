package dev.saccade.engine.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.scene.Drive;
import dev.saccade.scene.Stills;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InProcessTest {
    @Test
    void theExampleWritesAMask(@TempDir Path folder) throws IOException {
        Stills.write(new Drive(1, 320, 240).at(0), folder, 0);
        InProcess.main(new String[] {folder.resolve("images/000000.png").toString()});
        assertThat(ImageIO.read(folder.resolve("images/000000.png.mask.png").toFile())
                        .getWidth())
                .isEqualTo(320);
    }
}
