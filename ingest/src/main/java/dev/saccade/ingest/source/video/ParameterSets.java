package dev.saccade.ingest.source.video;

import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.AccessUnit.Kind;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A stream's current parameter sets. A container or camera may give them only once, but a reader of the topic must be
 * able to start at any key frame, so they are repeated there.
 */
final class ParameterSets {
    private static final byte[] START_CODE = {0, 0, 0, 1};
    private static final int IDS = 1 << 14;
    /** Real sets have some tens of bytes, or a few hundred with scaling lists. */
    private static final int MAX_SET_BYTES = 4096;

    /** In the order that a decoder needs: by unit type, and then by id. */
    private final SortedMap<Integer, byte[]> sets = new TreeMap<>();

    private static int key(AccessUnit.Unit unit) {
        return unit.type() * IDS + unit.parameterSetId();
    }

    private static List<AccessUnit.Unit> setsOf(AccessUnit frame) {
        return frame.units().stream()
                .filter(unit -> unit.kind().isParameterSet() && unit.end() - unit.start() <= MAX_SET_BYTES)
                .toList();
    }

    /** Notes the sets in a frame, and says whether it has any. */
    boolean update(AccessUnit frame) {
        List<AccessUnit.Unit> found = setsOf(frame);
        for (AccessUnit.Unit unit : found) {
            byte[] bytes = unit.bytes();
            byte[] before = sets.put(key(unit), bytes);
            if (unit.kind() == Kind.SPS && before != null && !Arrays.equals(before, bytes)) {
                // The picture parameter sets belong to the sequence that has ended.
                sets.tailMap((unit.type() + 1) * IDS).clear();
            }
        }
        return !found.isEmpty();
    }

    /** The data of a frame that has been noted, with all the current sets. */
    byte[] addTo(AccessUnit frame, byte[] data) {
        if (setsOf(frame).stream().map(ParameterSets::key).toList().containsAll(sets.keySet())) {
            return data;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream(data.length);
        write(frame.first(Kind.DELIMITER).map(unit -> List.of(unit.bytes())).orElse(Collections.emptyList()), out);
        write(sets.values(), out);
        write(
                frame.units().stream()
                        .filter(unit -> !unit.kind().isParameterSet() && unit.kind() != Kind.DELIMITER)
                        .map(AccessUnit.Unit::bytes)
                        .toList(),
                out);
        return out.toByteArray();
    }

    private static void write(Iterable<byte[]> units, ByteArrayOutputStream out) {
        for (byte[] unit : units) {
            out.writeBytes(START_CODE);
            out.writeBytes(unit);
        }
    }
}
