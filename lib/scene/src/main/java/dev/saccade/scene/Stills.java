package dev.saccade.scene;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.ImageIO;

/** Writes generated frames and their labels, for training and for {@code saccade eval}. */
public final class Stills {
    private static final int FIRST_TRAINING_SEED = 1000;

    private Stills() {}

    /** Takes a folder and a count, and writes one frame each from that many streets. */
    public static void main(String[] args) throws IOException {
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            write(new Drive(FIRST_TRAINING_SEED + i, 480, 360).at(i * 0.37 % 20), Path.of(args[0]), i);
        }
    }

    /** Writes {@code images/NUMBER.png} and {@code labels/NUMBER.png} under a folder. */
    public static void write(Picture picture, Path folder, int number) throws IOException {
        String name = String.format(Locale.ROOT, "%06d.png", number);
        BufferedImage image = new BufferedImage(picture.width(), picture.height(), BufferedImage.TYPE_3BYTE_BGR);
        BufferedImage labels = new BufferedImage(picture.width(), picture.height(), BufferedImage.TYPE_BYTE_GRAY);
        save(image, picture.bgr(), folder.resolve("images"), name);
        save(labels, picture.labels(), folder.resolve("labels"), name);
    }

    private static void save(BufferedImage image, byte[] bytes, Path folder, String name) throws IOException {
        System.arraycopy(bytes, 0, ((DataBufferByte) image.getRaster().getDataBuffer()).getData(), 0, bytes.length);
        ImageIO.write(
                image, "png", Files.createDirectories(folder).resolve(name).toFile());
    }
}
