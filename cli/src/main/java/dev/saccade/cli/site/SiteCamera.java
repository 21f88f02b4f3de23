package dev.saccade.cli.site;

import dev.saccade.engine.Zone;
import dev.saccade.engine.probe.Budget;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One camera of the cameras file. What is null was left out, and comes from the command's options.
 *
 * @param source as it was written, with no secret filled in
 * @param topic the image topic of a ROS source
 * @param zones by name, in the file's order
 */
public record SiteCamera(
        String id,
        @Nullable String source,
        @Nullable String topic,
        @Nullable String model,
        @Nullable Double fps,
        @Nullable Budget budget,
        Map<String, Zone> zones) {
    /** The id alone, since a password may have been typed into the source. */
    @Override
    public String toString() {
        return id;
    }
}
