package dev.saccade.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files in which an ONNX file keeps weights outside itself, which ONNX calls external data. It streams the
 * file's protobuf and skips the weights inside it. Field numbers are those of {@code onnx.proto}.
 */
public final class ExternalWeights {
    /** Protobuf's own limit on nested messages. */
    private static final int MAX_DEPTH = 100;
    /** Linux's limit on a path. */
    private static final int MAX_LOCATION_BYTES = 4096;

    private static final int WIRE_VARINT = 0;
    private static final int WIRE_FIXED_64 = 1;
    private static final int WIRE_BYTES = 2;
    private static final int WIRE_FIXED_32 = 5;

    private static final int TENSOR_EXTERNAL_DATA = 13;
    private static final int TENSOR_DATA_LOCATION = 14;
    private static final int DATA_LOCATION_EXTERNAL = 1;
    private static final int ENTRY_KEY = 1;
    private static final int ENTRY_VALUE = 2;

    /** The messages that lead to tensors. */
    private enum Message {
        MODEL,
        FUNCTION,
        GRAPH,
        NODE,
        ATTRIBUTE,
        SPARSE_TENSOR,
        TENSOR;

        /** What a field holds, or null if no tensor can be in it. */
        @Nullable
        Message child(long field) {
            return switch (this) {
                case MODEL -> field == 7 ? GRAPH : field == 25 ? FUNCTION : null;
                case FUNCTION -> field == 7 ? NODE : field == 11 ? ATTRIBUTE : null;
                case GRAPH -> field == 1 ? NODE : field == 5 ? TENSOR : field == 15 ? SPARSE_TENSOR : null;
                case NODE -> field == 5 ? ATTRIBUTE : null;
                case ATTRIBUTE -> {
                    if (field == 5 || field == 10) {
                        yield TENSOR;
                    }
                    yield field == 6 || field == 11 ? GRAPH : field == 22 || field == 23 ? SPARSE_TENSOR : null;
                }
                case SPARSE_TENSOR -> field == 1 || field == 2 ? TENSOR : null;
                case TENSOR -> null;
            };
        }
    }

    private static final class MalformedException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private final InputStream in;
    private final SortedSet<String> locations = new TreeSet<>();
    private long position;

    private ExternalWeights(InputStream in) {
        this.in = in;
    }

    /**
     * The locations that a model names, as paths from its folder: sorted, each once, and whether or not they exist. A
     * file that is not protobuf names none; ONNX Runtime decides whether it is a model.
     *
     * @throws ModelException if a location is not inside the model's folder
     */
    public static List<String> locations(Path model) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(model))) {
            ExternalWeights reader = new ExternalWeights(in);
            reader.readMessage(Message.MODEL, Files.size(model), 0);
            for (String location : reader.locations) {
                if (!staysInFolder(location)) {
                    throw new ModelException(model + " keeps weights at \"" + location
                            + "\", which is not a file inside the model's folder");
                }
            }
            return List.copyOf(reader.locations);
        } catch (MalformedException e) {
            return List.of();
        }
    }

    /** Both separators count, as they do on Windows. */
    private static boolean staysInFolder(String location) {
        List<String> names = List.of(location.split("[/\\\\]", -1));
        if (names.contains("..") || names.get(0).isEmpty() || List.of("", ".").contains(names.get(names.size() - 1))) {
            return false;
        }
        try {
            return Path.of(location).getRoot() == null;
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private void readMessage(Message message, long end, int depth) throws IOException {
        require(depth <= MAX_DEPTH);
        while (position < end) {
            long tag = readVarint(end);
            Message child = (tag & 7) == WIRE_BYTES ? message.child(tag >>> 3) : null;
            if (child == null) {
                skipValue(tag, end);
            } else if (child == Message.TENSOR) {
                readTensor(readEnd(end));
            } else {
                readMessage(child, readEnd(end), depth + 1);
            }
        }
    }

    private void readTensor(long end) throws IOException {
        String location = null;
        boolean external = false;
        while (position < end) {
            long tag = readVarint(end);
            if (tag == (TENSOR_DATA_LOCATION << 3 | WIRE_VARINT)) {
                external = readVarint(end) == DATA_LOCATION_EXTERNAL;
            } else if (tag == (TENSOR_EXTERNAL_DATA << 3 | WIRE_BYTES)) {
                String found = readLocationEntry(readEnd(end));
                location = found != null ? found : location;
            } else {
                skipValue(tag, end);
            }
        }
        if (external && location != null) {
            locations.add(location);
        }
    }

    /** Returns null for the other entries, such as the offset and the length. */
    private @Nullable String readLocationEntry(long end) throws IOException {
        String key = "";
        String value = "";
        while (position < end) {
            long tag = readVarint(end);
            if (tag == (ENTRY_KEY << 3 | WIRE_BYTES)) {
                key = readText(end);
            } else if (tag == (ENTRY_VALUE << 3 | WIRE_BYTES)) {
                value = readText(end);
            } else {
                skipValue(tag, end);
            }
        }
        return key.equals("location") ? value : null;
    }

    private String readText(long limit) throws IOException {
        long length = readEnd(limit) - position;
        require(length <= MAX_LOCATION_BYTES);
        position += length;
        return new String(in.readNBytes((int) length), UTF_8);
    }

    private void skipValue(long tag, long limit) throws IOException {
        long end = switch ((int) (tag & 7)) {
            case WIRE_VARINT -> {
                readVarint(limit);
                yield position;
            }
            case WIRE_FIXED_64 -> position + Long.BYTES;
            case WIRE_BYTES -> readEnd(limit);
            case WIRE_FIXED_32 -> position + Integer.BYTES;
            default -> throw new MalformedException();
        };
        require(end <= limit);
        in.skipNBytes(end - position);
        position = end;
    }

    /** Reads a value's length, and returns the position at which the value ends. */
    private long readEnd(long limit) throws IOException {
        long length = readVarint(limit);
        require(length >= 0 && length <= limit - position);
        return position + length;
    }

    private long readVarint(long limit) throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = in.read();
            position++;
            require(next >= 0 && position <= limit);
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new MalformedException();
    }

    private static void require(boolean wellFormed) throws MalformedException {
        if (!wellFormed) {
            throw new MalformedException();
        }
    }
}
