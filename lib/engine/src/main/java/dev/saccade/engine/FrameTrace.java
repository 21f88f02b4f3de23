package dev.saccade.engine;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import java.util.List;
import java.util.Optional;

/**
 * What the engine did on one frame, for showing to people. The pictures are grey PNG files that span the frame, each at
 * a size of its own.
 *
 * @param grid the size of the belief's grid, in whose cells the boxes are given
 * @param probes where the network looked, at the working size or less
 * @param fineProbes where it looked more finely
 * @param regionsPng the superpixels: neighbours have different values. Empty if there is only one label to give them
 * @param agePng the age of each cell's evidence, in frames
 * @param mostInformativeCell a cell in the superpixel whose true class, if it were known, would change the most labels. Only
 *     superpixels that are in real doubt count, so it is often empty
 * @param hints those in force
 */
public record FrameTrace(
        Size grid,
        List<Box> probes,
        List<Box> fineProbes,
        Optional<byte[]> regionsPng,
        byte[] confidencePng,
        byte[] agePng,
        Optional<Box> mostInformativeCell,
        List<Hint> hints) {}
