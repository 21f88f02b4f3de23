package dev.saccade.cli.offline;

import ai.onnxruntime.platform.Fp16Conversions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An array of floats, of two to four dimensions, from a NumPy file.
 *
 * @param values in C order, whatever the file's
 */
public record Npy(int[] shape, float[] values) {
    /** A 4K image with 30 labels; the solvers then need about 8 GB. */
    private static final long MAX_VALUES = 1 << 28;
    /** NumPy itself refuses a longer header. */
    private static final int MAX_HEADER = 10_000;

    private static final String MAGIC = "\u0093NUMPY";

    /** The file is a magic string, a version, the header's length, a Python dictionary, and the data. */
    public static Npy read(Path file) {
        try (FileChannel channel = FileChannel.open(file)) {
            byte[] start = Channels.newInputStream(channel).readNBytes(12 + MAX_HEADER);
            String text = new String(start, StandardCharsets.ISO_8859_1);
            require(
                    text.startsWith(MAGIC) && start.length >= 12,
                    file,
                    text.startsWith("PK")
                            ? "is an .npz archive; save one array with numpy.save"
                            : "is not a .npy file");
            ByteBuffer lengths = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
            long dataAt = start[6] == 1 ? 10 + lengths.getChar(8) : 12 + Integer.toUnsignedLong(lengths.getInt(8));
            require(start[6] >= 1 && start[6] <= 3, file, "is of an unknown version of the .npy format");
            require(dataAt <= start.length, file, "has a damaged header");
            // Python reads the same dictionary with either quote and any spacing.
            String header =
                    text.substring(start[6] == 1 ? 10 : 12, (int) dataAt).replace('"', '\'');
            String type = field(header, "'descr'\\s*:\\s*(?:'([^']*)'|\\[)", file);
            require(
                    type.matches("[<>]f[248]"),
                    file,
                    "holds '" + type + "' values; it must hold float16, float32 or float64");
            int[] shape = shape(field(header, "'shape'\\s*:\\s*\\(([^)]*)\\)", file), file);
            int size = type.charAt(2) - '0';
            long bytes = (long) count(shape) * size;
            long present = channel.size() - dataAt;
            require(
                    present == bytes,
                    file,
                    (present < bytes ? "is cut short" : "has a damaged header, or more than one array") + ": it has "
                            + present + " bytes of data, and its shape needs " + bytes);
            ByteBuffer data = channel.map(FileChannel.MapMode.READ_ONLY, dataAt, bytes)
                    .order(type.startsWith("<") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            return new Npy(
                    shape,
                    values(
                            data,
                            size,
                            shape,
                            field(header, "'fortran_order'\\s*:\\s*(True|False)", file)
                                    .equals("True")));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "cannot read " + file + (Files.exists(file) ? ": " + e.getMessage() : ": there is no such file"),
                    e);
        }
    }

    private static String field(String header, String pattern, Path file) {
        Matcher matcher = Pattern.compile(pattern).matcher(header);
        require(matcher.find(), file, "has a damaged header");
        return Objects.requireNonNullElse(matcher.group(1), "structured");
    }

    private static int[] shape(String tuple, Path file) {
        // Python 2 wrote a long integer as 3L.
        List<String> sides = tuple.isBlank()
                ? List.of()
                : Arrays.stream(tuple.strip().split(","))
                        .map(side -> side.strip().replaceFirst("L$", ""))
                        .toList();
        require(sides.stream().allMatch(side -> side.matches("\\d+")), file, "has a damaged header");
        require(
                sides.size() >= 2 && sides.size() <= 4,
                file,
                "has the shape (" + tuple + "); it must have an axis of labels and one or two of pixels");
        double count = sides.stream().mapToDouble(Double::parseDouble).reduce(1, (product, side) -> product * side);
        require(
                count >= 1 && count < MAX_VALUES,
                file,
                "has the shape (" + tuple + "); it must have from 1 to " + (MAX_VALUES - 1) + " values");
        return sides.stream().mapToInt(Integer::parseInt).toArray();
    }

    private static int count(int[] shape) {
        return Arrays.stream(shape).reduce(1, (product, side) -> product * side);
    }

    private static float[] values(ByteBuffer data, int size, int[] shape, boolean fortran) {
        float[] values = new float[count(shape)];
        for (int i = 0; i < values.length; i++) {
            int at = size * (fortran ? fortranIndex(i, shape) : i);
            values[i] = size == 2
                    ? Fp16Conversions.fp16ToFloat(data.getShort(at))
                    : size == 4 ? data.getFloat(at) : (float) data.getDouble(at);
        }
        return values;
    }

    /** In Fortran order the first axis varies fastest, and in C order the last. */
    private static int fortranIndex(int cIndex, int[] shape) {
        int index = 0;
        int rest = cIndex;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            index = index * shape[axis] + rest % shape[axis];
            rest /= shape[axis];
        }
        return index;
    }

    private static void require(boolean holds, Path file, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(file + " " + otherwise);
        }
    }
}
