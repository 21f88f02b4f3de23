package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.cost.NetworkLatency;
import dev.saccade.engine.internal.network.BackgroundProbes;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.refine.Refiner;
import java.util.Optional;

/**
 * The ways to the network that all of one thread's frame sizes share.
 *
 * @param runner runs a probe on that thread
 * @param refiner polishes what it saw; empty if polish is off
 * @param background does both on another thread
 */
record NetworkAccess(
        ProbeRunner runner,
        Optional<Refiner> refiner,
        BackgroundProbes background,
        NetworkLatency latency,
        PriceController prices) {}
