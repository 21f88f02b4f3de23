package dev.saccade.ingest.source;

import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.BgrImage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads sources whole, and compares pictures. */
public final class Frames {
    private Frames() {}

    public static List<SourceFrame> of(Path source) {
        return all(Sources.IMAGES.open(List.of(source.toString())).get(0));
    }

    /** Closes the source. */
    public static List<SourceFrame> all(Source source) {
        try (source) {
            List<SourceFrame> frames = new ArrayList<>();
            for (SourceFrame frame = source.next(); frame != null; frame = source.next()) {
                frames.add(frame);
            }
            return frames;
        }
    }

    /** The mean difference between two image files' samples, from 0 to 255; infinite if their sizes differ. */
    public static double difference(byte[] file, byte[] other) {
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
