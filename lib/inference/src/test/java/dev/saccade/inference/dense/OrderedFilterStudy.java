package dev.saccade.inference.dense;

import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;

/** Prints the ordered filter's time and error for several H, against an exact ordering. Takes an image. */
final class OrderedFilterStudy {
    private OrderedFilterStudy() {}

    public static void main(String[] args) throws IOException {
        BufferedImage image = ImageIO.read(new File(args[0]));
        int points = image.getWidth() * image.getHeight();
        byte[] colours = new byte[3 * points];
        for (int at = 0; at < colours.length; at++) {
            colours[at] = (byte) (image.getRGB(at / 3 % image.getWidth(), at / 3 / image.getWidth()) >> (8 * (at % 3)));
        }
        Lattice lattice =
                GaussianKernel.bilateral(31.232626, 7.949970, 1).lattice(image.getWidth(), image.getHeight(), colours);
        Random random = new Random(1);
        float[][] z = AllPairs.random(random, 1, points, 1);
        int[] sample = random.ints(200, 0, points).toArray();
        // The exact ordering on the same lattice takes one plain filter for each point, so that only H's error shows.
        PlainFilter plain = new PlainFilter(List.of(lattice), points);
        float[] exact = new float[sample.length];
        float[][] s = Planes.zerosLike(z);
        for (int i = 0; i < sample.length; i++) {
            for (int b = 0; b < points; b++) {
                s[0][b] = Math.signum(z[0][b] - z[0][sample[i]]);
            }
            plain.apply(s, s);
            exact[i] = s[0][sample[i]];
        }
        for (int levels : new int[] {5, 8, 10, 20}) {
            Coupling coupling = new LatticeCoupling(List.of(lattice), points, levels);
            double[] times = new double[301];
            for (int i = 0; i < times.length; i++) {
                long started = System.nanoTime();
                coupling.conditionalGradient(z, s);
                times[i] = (System.nanoTime() - started) / 1e6;
            }
            Arrays.sort(times);
            System.out.printf(
                    "H = %d: %.2f ms, error %.1f%%%n",
                    levels, times[150], 100 * AllPairs.error(Planes.gather(s, sample)[0], exact));
        }
    }
}
