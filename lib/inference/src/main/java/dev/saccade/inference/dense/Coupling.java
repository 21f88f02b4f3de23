package dev.saccade.inference.dense;

/** The pairwise part of the LP. */
@FunctionalInterface
interface Coupling {
    /** Overwrites {@code s} with the conditional gradient at {@code z}: minus the pairwise term's subgradient. */
    void conditionalGradient(float[][] z, float[][] s);
}
