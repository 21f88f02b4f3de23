package dev.saccade.engine.internal.cost;

/**
 * What the steps of a frame are expected to take, at one moment. Times are in milliseconds.
 *
 * @param network the network's time, by input size
 * @param selectMs superpixels, scoring and choosing a probe
 * @param fuseMsPerCell fusing one cell of an observation
 * @param polishMsPerCell polishing one cell on the frame's thread; 0 if polish is off
 * @param outputMs a cautious forecast for drawing and encoding the mask
 * @param bestCodingMs decoding and output together, on a quiet machine
 * @param bestOverheadMs a whole frame with no probe, on a quiet machine; 0 until it is known
 * @param safetyMargin the fraction of a time budget to leave unplanned
 */
public record CostEstimate(
        Latency network,
        double selectMs,
        double fuseMsPerCell,
        double polishMsPerCell,
        double outputMs,
        double bestCodingMs,
        double bestOverheadMs,
        double safetyMargin) {
    /**
     * The network's time as a line in its input pixels, scaled by the machine's load.
     *
     * @param msPerPixel 0 if the network has never been timed
     * @param bestLoad the ratio of real time to the line on the faster recent calls
     * @param forecastLoad a cautious forecast of that ratio
     */
    public record Latency(double fixedMs, double msPerPixel, double bestLoad, double forecastLoad) {
        /** How long an input takes on a quiet machine; 0 if the network has never been timed. */
        public double bestMs(int pixels) {
            return (fixedMs + msPerPixel * pixels) * bestLoad;
        }

        /** The largest input that is likely to finish in this time; 0 if the network has never been timed. */
        public int pixelsWithin(double milliseconds) {
            return msPerPixel == 0 ? 0 : (int) Math.max(0, (milliseconds / forecastLoad - fixedMs) / msPerPixel);
        }
    }
}
