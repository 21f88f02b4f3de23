package dev.saccade.ingest.source;

import dev.saccade.media.BgrImage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads sources whole, and compares pictures. */
final class Frames {
    private Frames() {}

    static List<SourceFrame> of(Path source) {
        return all(Sources.IMAGES.open(List.of(source.toString())).get(0));
    }

    /** Closes the source. */
    static List<SourceFrame> all(Source source) {
        try (source) {
            List<SourceFrame> frames = new ArrayList<>();
            for (SourceFrame frame = source.next(); frame != null; frame = source.next()) {
                frames.add(frame);
            }
            return frames;
        }
    }

    /** The mean difference between two image files' samples, from 0 to 255; infinite if their sizes differ. */
    static double difference(byte[] file, byte[] other) {
        BgrImage one = BgrImage.decode(file);
        BgrImage two = BgrImage.decode(other);
        if (one.width() != two.width() || one.height() != two.height()) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = 0;
        for (int i = 0; i < one.pixels().length; i++) {
            sum += Math.abs((one.pixels()[i] & 255) - (two.pixels()[i] & 255));
        }
        return sum / one.pixels().length;
    }
}
