package dev.saccade.engine.model;

import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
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

    private static final int TENSOR_EXTERNAL_DATA_TAG = 13 << 3 | WIRETYPE_LENGTH_DELIMITED;
    private static final int TENSOR_DATA_LOCATION_TAG = 14 << 3 | WIRETYPE_VARINT;
    private static final int DATA_LOCATION_EXTERNAL = 1;
    private static final int ENTRY_KEY_TAG = 1 << 3 | WIRETYPE_LENGTH_DELIMITED;
    private static final int ENTRY_VALUE_TAG = 2 << 3 | WIRETYPE_LENGTH_DELIMITED;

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
        Message child(int field) {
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

    private final CodedInputStream in;
    private final SortedSet<String> locations = new TreeSet<>();

    private ExternalWeights(InputStream in) {
        this.in = CodedInputStream.newInstance(in);
    }

    /**
     * The locations that a model names, as paths from its folder: sorted, each once, and whether or not they exist. A
     * file that is not protobuf names none; ONNX Runtime decides whether it is a model.
     *
     * @throws ModelException if a location is not inside the model's folder
     */
    public static List<String> locations(Path model) throws IOException {
        try (InputStream in = Files.newInputStream(model)) {
            ExternalWeights reader = new ExternalWeights(in);
            // With this limit, a length that leads past the end of the file is refused before anything is allocated.
            reader.in.pushLimit((int) Math.min(Files.size(model), Integer.MAX_VALUE));
            reader.readMessage(Message.MODEL, 0);
            for (String location : reader.locations) {
                if (!staysInFolder(location)) {
                    throw new ModelException(model + " keeps weights at \"" + location
                            + "\", which is not a file inside the model's folder");
                }
            }
            return List.copyOf(reader.locations);
        } catch (InvalidProtocolBufferException e) {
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

    private void readMessage(Message message, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new InvalidProtocolBufferException("messages are nested too deeply");
        }
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            Message child = WireFormat.getTagWireType(tag) == WIRETYPE_LENGTH_DELIMITED
                    ? message.child(WireFormat.getTagFieldNumber(tag))
                    : null;
            if (child == null) {
                in.skipField(tag);
                continue;
            }
            int outerLimit = in.pushLimit(in.readRawVarint32());
            if (child == Message.TENSOR) {
                readTensor();
            } else {
                readMessage(child, depth + 1);
            }
            in.popLimit(outerLimit);
        }
    }

    private void readTensor() throws IOException {
        String location = null;
        boolean external = false;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (tag) {
                case TENSOR_DATA_LOCATION_TAG -> external = in.readEnum() == DATA_LOCATION_EXTERNAL;
                case TENSOR_EXTERNAL_DATA_TAG -> {
                    String found = readLocationEntry();
                    location = found != null ? found : location;
                }
                default -> in.skipField(tag);
            }
        }
        if (external && location != null) {
            locations.add(location);
        }
    }

    /** Returns null for the other entries, such as the offset and the length. */
    private @Nullable String readLocationEntry() throws IOException {
        int outerLimit = in.pushLimit(in.readRawVarint32());
        String key = "";
        String value = "";
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (tag) {
                case ENTRY_KEY_TAG -> key = in.readString();
                case ENTRY_VALUE_TAG -> value = in.readString();
                default -> in.skipField(tag);
            }
        }
        in.popLimit(outerLimit);
        return key.equals("location") ? value : null;
    }
}
