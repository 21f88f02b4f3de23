package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.image.LabelRuns;
import java.util.Optional;

/**
 * What the core makes of a frame.
 *
 * @param labels a class id for each pixel, at the source's size. The next frame overwrites them
 * @param confidence out of 255, on the belief's grid; present if the settings ask for it
 */
public record FrameLabels(LabelRuns labels, Optional<GreyImage> confidence) {}
