package dev.saccade.inference.dense;

/** The ways to minimise a {@link DenseCrf}. */
public enum Solver {
    /** Five iterations of mean field, with each kernel normalised symmetrically. */
    MF,
    /** The same mean field, until it settles. */
    MF_CONVERGED,
    /** Frank-Wolfe on the convex QP relaxation. */
    QP,
    /** The concave-convex procedure on the non-convex QP, from the convex one's solution. */
    DC_NEG,
    /** Projected subgradient descent on the LP, with a line search. */
    SG_LP,
    /** Proximal minimisation of the LP. */
    PROX_LP,
    /** The same on the labels that are present: first on a sample of the pixels, then on those that are uncertain. */
    PROX_LP_ACC
}
