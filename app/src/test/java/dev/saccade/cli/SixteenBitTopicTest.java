package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.Connection;
import dev.saccade.scene.Drive;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** 16-bit PNG files that a Kafka client puts straight on the frames topic. */
@Timeout(240)
@Tag("slow")
class SixteenBitTopicTest {
    @TempDir
    Path folder;

    private static byte[] greyPng(int type, int darkening, int shift) throws IOException {
        byte[] bgr = new Drive(1, 160, 120).at(0).bgr();
        BufferedImage image = new BufferedImage(160, 120, type);
        for (int at = 0; at < 160 * 120; at++) {
            image.getRaster().setSample(at % 160, at / 160, 0, ((bgr[3 * at + 1] & 255) / darkening) << shift);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, "png", out);
        return out.toByteArray();
    }

    /** The second sink sees only the dark frame, so it can know the camera's depth only from the processor. */
    @Test
    void masksAndOverlaysMatchTheEightBitTwinAlsoAfterTheSinkRestarts() throws Exception {
        String broker = Cluster.bootstrap();
        Path out = folder.resolve("out");
        try (Service processor =
                        new Service(folder, "process", "--bootstrap", broker, "--prefix", "deep", "--budget", "full");
                Producer<byte[], byte[]> producer = Connection.to(broker).producer()) {
            processor.await("Processing");
            for (int frame = 0; frame < 2; frame++) {
                int darkening = frame == 0 ? 1 : 5;
                producer.send(new ProducerRecord<>(
                                "deep.frames",
                                "eight".getBytes(UTF_8),
                                greyPng(BufferedImage.TYPE_BYTE_GRAY, darkening, 0)))
                        .get();
                producer.send(new ProducerRecord<>(
                                "deep.frames",
                                "twelve".getBytes(UTF_8),
                                greyPng(BufferedImage.TYPE_USHORT_GRAY, darkening, 4)))
                        .get();
                String mask = "masks/00000" + frame + ".png";
                try (Service sink = new Service(
                        folder, "sink", "--bootstrap", broker, "--prefix", "deep", "--out", out, "--no-viewer")) {
                    Needs.eventually(
                            "masks",
                            () -> Files.exists(out.resolve("eight").resolve(mask))
                                    && Files.exists(out.resolve("twelve").resolve(mask)));
                    sink.terminate();
                }
                for (String file : new String[] {mask, "overlay.mp4"}) {
                    assertThat(out.resolve("twelve").resolve(file))
                            .hasSameBinaryContentAs(out.resolve("eight").resolve(file));
                }
            }
        }
    }
}
