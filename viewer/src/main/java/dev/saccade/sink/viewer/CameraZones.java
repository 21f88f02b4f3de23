package dev.saccade.sink.viewer;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the cameras file says of one camera's zones.
 *
 * @param corners by zone name, x and y of each corner
 * @param insertion null if the camera is in no cameras file
 */
public record CameraZones(
        Map<String, double[]> corners, @Nullable Insertion insertion) {
    static final CameraZones NONE = new CameraZones(Map.of(), null);

    /**
     * Where a new zone goes in the file.
     *
     * @param line counted from 1
     * @param indent the spaces before what is added, if that has a line of its own
     */
    public record Insertion(Edit edit, int line, int indent) {}

    /** The edit that adds a zone, which depends on how the camera is written. */
    public enum Edit {
        /** The line opens the camera's list of zones, and the zone goes below it. */
        ADD_ZONE,
        /** The camera has no {@code zones} of its own, and that field goes below the line. */
        ADD_FIELD,
        /** The same for a camera between braces, which open on the line. */
        ADD_FIELD_IN_BRACES,
        /** The line has a {@code zones} that is empty, between braces or an alias, and must be written anew. */
        REPLACE_FIELD
    }
}
