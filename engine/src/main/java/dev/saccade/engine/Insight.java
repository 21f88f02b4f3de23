package dev.saccade.engine;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The method at work on one frame. The pictures are grey PNG files that span the frame, at sizes of their own.
 *
 * @param looks where the network looked, in cells of the grid
 * @param regionsPng neighbouring regions have different values; null if the frame had no regions
 * @param agePng frames since the network saw each cell
 * @param question the region whose answer is expected to change the most labels, as a cell in it
 */
public record Insight(
        Size grid,
        List<Box> looks,
        byte @Nullable [] regionsPng,
        byte[] confidencePng,
        byte[] agePng,
        @Nullable Box question,
        List<Hint> hints) {}
