package dev.saccade.processor;

import dev.saccade.engine.Segmentation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a mask's pixel counts into shares by class name. */
final class ClassShares {
    /** Shares are rounded to six decimals, which is two pixels of a 1080p frame. */
    private static final double STEPS = 1e6;

    private ClassShares() {}

    static Map<String, Double> ofFrame(Segmentation result, CameraProfile profile) {
        return byName(result.countPixels(), profile.model().classes());
    }

    static Map<String, Map<String, Double>> ofZones(Segmentation result, CameraProfile profile) {
        Map<String, Map<String, Double>> zones = new LinkedHashMap<>();
        profile.zones()
                .forEach((name, zone) -> zones.put(
                        name, byName(result.countPixels(zone), profile.model().classes())));
        return zones;
    }

    /** Classes of the same name are added up. A zone too small to hold a pixel has a share of 0 for all. */
    static Map<String, Double> byName(int[] pixels, List<String> names) {
        long total = 0;
        for (int count : pixels) {
            total += count;
        }
        double stepsPerPixel = STEPS / Math.max(1, total);
        Map<String, Double> shares = new LinkedHashMap<>();
        for (int id = 0; id < names.size(); id++) {
            shares.merge(names.get(id), (double) pixels[id], Double::sum);
        }
        shares.replaceAll((name, count) -> Math.round(count * stepsPerPixel) / STEPS);
        return shares;
    }
}
