package dev.saccade.engine.internal.kernel;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vectors that the kernels use.
 *
 * <p>The JIT compiler turns a vector's methods into SIMD only if it knows the vector's exact class. For one that is
 * loaded or kept in a variable, it would guess that from its profile, and where the profile is still too short,
 * allocate an object in every step for ever. So those pass through {@code exact}, a cast that costs nothing.
 */
final class Vectors {
    // One species for each element type, because Java 17 stops compiling vector stores to SIMD once it has seen two.
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_128;
    static final VectorSpecies<Short> SHORTS = ShortVector.SPECIES_256;
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;

    private Vectors() {}

    static FloatVector load(float[] values, int at) {
        return exact(FloatVector.fromArray(FLOATS, values, at));
    }

    static IntVector load(int[] values, int at) {
        return exact(IntVector.fromArray(INTS, values, at));
    }

    static ByteVector load(byte[] values, int at) {
        return exact(ByteVector.fromArray(BYTES, values, at));
    }

    static ShortVector load(short[] values, int at) {
        return exact(ShortVector.fromArray(SHORTS, values, at));
    }

    /** {@code reinterpretAsInts} finds its species by a switch, which compiles to SIMD only with a profile. */
    static IntVector bitsOf(FloatVector vector) {
        return exact((IntVector) exact(vector).reinterpretShape(INTS, 0));
    }

    static ByteVector exact(ByteVector vector) {
        return (ByteVector) BYTES.vectorType().cast(vector);
    }

    static ShortVector exact(ShortVector vector) {
        return (ShortVector) SHORTS.vectorType().cast(vector);
    }

    static IntVector exact(IntVector vector) {
        return (IntVector) INTS.vectorType().cast(vector);
    }

    static FloatVector exact(FloatVector vector) {
        return (FloatVector) FLOATS.vectorType().cast(vector);
    }
}
