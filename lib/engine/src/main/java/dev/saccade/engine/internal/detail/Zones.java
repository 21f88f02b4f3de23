package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Optional;

/** The parts of a camera's picture that its user has marked, and which so draw detail. */
@FunctionalInterface
public interface Zones {
    /** No zone. */
    Zones NONE = grid -> Optional.empty();

    /** The tiles of a coarse grid that some zone touches, for reading only; empty if there is no zone. */
    Optional<TileSet> on(Size grid);
}
