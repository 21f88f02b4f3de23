package dev.saccade.bench;

import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;

/** The ways in which a suite runs each sequence. No mask depends on the machine's speed in any of them. */
public enum Scenario {
    /** A recording, with the default budget. */
    AUTO("auto"),
    /** A fifth of the network's work on each frame. */
    SHARE("20%"),
    /** A live camera whose model takes 500 ms for a whole frame, on a simulated clock. */
    SLOW("slow");

    private final String label;

    Scenario(String label) {
        this.label = label;
    }

    /** Its name in results. */
    public String label() {
        return label;
    }

    MethodRunner runnerOn(Network network, Methods.Variant variant) {
        return this == SLOW
                ? new SlowModelRunner(network, variant)
                : Methods.engine(network, variant.settings(), Budget.parse(label), variant.scorers());
    }
}
