package dev.saccade.cli.offline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.platform.Fp16Conversions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class NpyTest {
    /** An array whose values count up in C order, in any of the forms that NumPy reads. */
    private static final class RandomArray {
        final Random random;
        final int[] shape;
        final float[] values;
        final byte[] file;
        final int dataAt;

        RandomArray(long seed) {
            random = new Random(seed);
            shape = random.ints(random.nextInt(2, 5), 1, 6).toArray();
            values = new float[Arrays.stream(shape).reduce(1, Math::multiplyExact)];
            int size = 2 << random.nextInt(3);
            boolean little = random.nextBoolean();
            boolean fortran = random.nextBoolean();
            int version = random.nextInt(1, 4);
            byte[] header = header((little ? "<f" : ">f") + size, fortran).getBytes(ISO_8859_1);
            dataAt = (version == 1 ? 10 : 12) + header.length;
            ByteBuffer out = ByteBuffer.allocate(dataAt + size * values.length).order(ByteOrder.LITTLE_ENDIAN);
            out.put("\u0093NUMPY".getBytes(ISO_8859_1))
                    .putShort((short) version)
                    .putInt(header.length);
            out.put(dataAt - header.length, header).order(little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            for (int i = 0; i < values.length; i++) {
                values[i] = i;
                out.position(dataAt + size * (fortran ? fortranOffset(i) : i));
                switch (size) {
                    case 2 -> out.putShort(Fp16Conversions.floatToFp16(i));
                    case 4 -> out.putFloat(i);
                    default -> out.putDouble(i);
                }
            }
            file = out.array();
        }

        /** Other libraries order, quote and space the dictionary in their own ways, and Python 2 wrote 3L for 3. */
        String header(String type, boolean fortran) {
            String sides = Arrays.stream(shape)
                    .mapToObj(side -> side + oneOf("", "", "L"))
                    .collect(Collectors.joining(oneOf(", ", ","), "(", oneOf(")", ",)", ", )")));
            String colon = oneOf(": ", ":", " : ");
            List<String> entries = new ArrayList<>(List.of(
                    "'descr'" + colon + "'" + type + "'",
                    "'fortran_order'" + colon + (fortran ? "True" : "False"),
                    "'shape'" + colon + sides));
            Collections.shuffle(entries, random);
            return ("{" + String.join(", ", entries) + oneOf("}", ", }")).replace("'", oneOf("'", "\""))
                    + " ".repeat(random.nextInt(64)) + "\n";
        }

        String oneOf(String... choices) {
            return choices[random.nextInt(choices.length)];
        }

        int fortranOffset(int cIndex) {
            int offset = 0;
            for (int axis = 0, cStep = values.length, step = 1; axis < shape.length; step *= shape[axis++]) {
                cStep /= shape[axis];
                offset += cIndex / cStep % shape[axis] * step;
            }
            return offset;
        }
    }

    private static Npy read(byte[] content) throws IOException {
        Path file = Files.createTempFile("array", ".npy");
        try {
            return Npy.read(Files.write(file, content));
        } finally {
            Files.delete(file);
        }
    }

    @Property(tries = 300, seed = "1")
    void everyFormGivesTheSameArray(@ForAll long seed) throws IOException {
        RandomArray array = new RandomArray(seed);
        Npy read = read(array.file);
        assertThat(read.shape()).isEqualTo(array.shape);
        assertThat(read.values()).isEqualTo(array.values);
    }

    @Property(tries = 200, seed = "2")
    void aFileThatIsCutShortIsRefused(@ForAll long seed) {
        RandomArray array = new RandomArray(seed);
        assertThatThrownBy(() -> read(Arrays.copyOf(array.file, array.random.nextInt(array.file.length))))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(".npy ");
    }

    /** The damage leaves out "<" and ">", either of which makes a sound header for the other byte order. */
    @Property(tries = 2000, seed = "3")
    void aDamagedHeaderIsRefusedOrChangesNoValue(@ForAll long seed) throws IOException {
        RandomArray array = new RandomArray(seed);
        String damage = "0129-.,()[]'\" :Lef\n\0\u00ff";
        Random random = array.random;
        array.file[random.nextInt(array.dataAt)] = (byte)
                (random.nextBoolean()
                        ? damage.charAt(random.nextInt(damage.length()))
                        : random.nextInt('?', 256 + '<'));
        try {
            assertThat(read(array.file).values()).isEqualTo(array.values);
        } catch (IllegalArgumentException e) {
            assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class).hasMessageContaining(".npy ");
        }
    }
}
