package dev.saccade.engine.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random models, which are written with Protobuf's own encoder from the fields of {@code onnx.proto}. */
class ExternalWeightsPropertiesTest {
    private record Child(int field, String message) {}

    private static final Map<String, List<Child>> CHILDREN = Map.of(
            "model", List.of(new Child(7, "graph"), new Child(25, "function")),
            "function", List.of(new Child(7, "node"), new Child(11, "attribute")),
            "graph", List.of(new Child(1, "node"), new Child(5, "tensor"), new Child(15, "sparse")),
            "node", List.of(new Child(5, "attribute")),
            "attribute",
                    List.of(
                            new Child(5, "tensor"),
                            new Child(6, "graph"),
                            new Child(10, "tensor"),
                            new Child(11, "graph"),
                            new Child(22, "sparse"),
                            new Child(23, "sparse")),
            "sparse", List.of(new Child(1, "tensor"), new Child(2, "tensor")));

    private static final class RandomModel {
        final SortedSet<String> locations = new TreeSet<>();
        final Random random;
        final byte[] bytes;

        RandomModel(long seed) {
            random = new Random(seed);
            bytes = message("model", 0).toByteArray();
        }

        ByteString message(String kind, int depth) {
            List<ByteString> fields = new ArrayList<>(List.of(unknownField(), unknownField()));
            if (kind.equals("tensor")) {
                addWeights(fields);
            } else if (depth < 6) {
                for (int count = 1 + random.nextInt(2); count > 0; count--) {
                    Child child = CHILDREN.get(kind)
                            .get(random.nextInt(CHILDREN.get(kind).size()));
                    fields.add(field(child.field(), message(child.message(), depth + 1)));
                }
            }
            Collections.shuffle(fields, random);
            return ByteString.copyFrom(fields);
        }

        void addWeights(List<ByteString> fields) {
            String location = List.of("w", "größe/層 ", "./onnx__Conv_").get(random.nextInt(3)) + random.nextInt(9);
            boolean external = random.nextInt(4) > 0;
            fields.add(entry("location", location));
            fields.add(entry("checksum", "0".repeat(random.nextInt(6000))));
            fields.add(field(14, Field.newBuilder().addVarint(external ? 1 : 0)));
            if (external) {
                locations.add(location);
            }
        }

        /** A later version of ONNX may add any of these. */
        ByteString unknownField() {
            Field.Builder value = Field.newBuilder();
            byte[] content = new byte[random.nextInt(20) == 0 ? 20_000 : random.nextInt(9)];
            random.nextBytes(content);
            return field(
                    100 + random.nextInt(1 << 20),
                    switch (random.nextInt(5)) {
                        case 0 -> value.addVarint(random.nextLong());
                        case 1 -> value.addFixed32(random.nextInt());
                        case 2 -> value.addFixed64(random.nextLong());
                        case 3 -> value.addGroup(UnknownFieldSet.getDefaultInstance());
                        default -> value.addLengthDelimited(ByteString.copyFrom(content));
                    });
        }
    }

    private static ByteString entry(String key, String value) {
        return field(13, field(1, ByteString.copyFromUtf8(key)).concat(field(2, ByteString.copyFromUtf8(value))));
    }

    private static ByteString field(int number, ByteString content) {
        return field(number, Field.newBuilder().addLengthDelimited(content));
    }

    private static ByteString field(int number, Field.Builder value) {
        return UnknownFieldSet.newBuilder()
                .addField(number, value.build())
                .build()
                .toByteString();
    }

    private static List<String> locations(byte[] model) throws IOException {
        Path file = Files.createTempFile("model", ".onnx");
        try {
            return ExternalWeights.locations(Files.write(file, model));
        } finally {
            Files.delete(file);
        }
    }

    @Property(tries = 300, seed = "1")
    void everyExternalTensorIsFoundWhereverItIs(@ForAll long seed) throws IOException {
        RandomModel model = new RandomModel(seed);
        assertThat(locations(model.bytes)).containsExactlyElementsOf(model.locations);
    }

    @Property(tries = 500, seed = "2")
    void aDamagedModelNamesNothingOutsideItsFolder(@ForAll long seed) throws IOException {
        RandomModel model = new RandomModel(seed);
        Random random = model.random;
        byte[] damaged = Arrays.copyOf(
                model.bytes, random.nextBoolean() ? model.bytes.length : 1 + random.nextInt(model.bytes.length));
        for (int count = random.nextInt(4); count > 0; count--) {
            // The headers are at the start, and much of the rest is padding.
            damaged[random.nextInt(Math.min(damaged.length, 1 << random.nextInt(4, 16)))] = (byte) random.nextInt();
        }
        Path folder = Path.of("folder");
        try {
            assertThat(locations(damaged))
                    .allMatch(location -> folder.resolve(location).normalize().startsWith(folder));
        } catch (ModelException e) {
            assertThat(e).hasMessageContaining("not a file inside the model's folder");
        }
    }

    @Example
    void aLengthThatOverflowsIsNoModel() throws IOException {
        for (int field : new int[] {1, 2, 5, 9, 13}) {
            for (String length : List.of("ffffffff07", "ffffffff0f", "f0ffffff07")) {
                ByteString value = ByteString.fromHex("%02x%s0800".formatted(field << 3 | 2, length));
                for (ByteString content : List.of(value, field(5, value), field(5, field(13, value)))) {
                    assertThat(locations(field(7, content).toByteArray())).isEmpty();
                }
            }
        }
    }

    @Example
    void endlessNestingIsNoModel() throws IOException {
        ByteString graph = field(
                5, entry("location", "w").concat(field(14, Field.newBuilder().addVarint(1))));
        assertThat(locations(field(7, graph).toByteArray())).containsExactly("w");
        for (int level = 0; level < 1000; level++) {
            graph = field(1, field(5, field(6, graph)));
        }
        assertThat(locations(field(7, graph).toByteArray())).isEmpty();
        byte[] groups = new byte[100_000];
        Arrays.fill(groups, (byte) (1 << 3 | 3));
        assertThat(locations(groups)).isEmpty();
    }
}
