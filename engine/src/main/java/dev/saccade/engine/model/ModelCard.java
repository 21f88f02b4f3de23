package dev.saccade.engine.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model's JSON card: what its graph cannot tell. {@code docs/models.md} describes the fields.
 *
 * @param size the working width and height; a frame of another shape is scaled to the same area
 * @param about anything for people to read: data, terms, recipe and scores
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ModelCard(
        String onnx,
        String channels,
        List<Float> mean,
        List<Float> std,
        List<String> classes,
        @Nullable List<String> colours,
        @Nullable String output,
        @Nullable List<Integer> size,
        @Nullable Boolean mirror,
        @Nullable Tuning tuning,
        @Nullable Calibration calibration,
        @Nullable JsonNode about) {
    /** Class ids fit a byte, and 255 means unknown. */
    public static final int MOST_CLASSES = 255;
    /** A camera's state at this size still fits a Kafka record of the size that we set. */
    static final int MOST_PIXELS = 1 << 21;
    /** Hundreds of times a card with every class named. */
    private static final int MOST_BYTES = 1 << 20;

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .build();

    /** Refuses a card that is incomplete or contradicts itself. */
    public ModelCard {
        require(onnx != null, "add \"onnx\": the model file's path, from the card's folder");
        require(channels != null, "add \"channels\": \"rgb\" or \"bgr\", as the model was trained");
        channels = channels.strip().toLowerCase(Locale.ROOT);
        require(
                channels.equals("rgb") || channels.equals("bgr"),
                "\"channels\" must be \"rgb\" or \"bgr\", not \"" + channels + "\"");
        require(mean != null && std != null, "add \"mean\" and \"std\": three numbers each, for values from 0 to 255");
        require(
                isTriple(mean) && isTriple(std) && std.stream().allMatch(value -> value > 0),
                "\"mean\" and \"std\" need three numbers each, and \"std\" above 0");
        require(
                std.stream().anyMatch(value -> value >= 1),
                "\"std\" is " + std + ", which suits values from 0 to 1; multiply it and \"mean\" by 255");
        require(
                classes != null
                        && classes.size() >= 2
                        && classes.size() <= MOST_CLASSES
                        && classes.stream().allMatch(Objects::nonNull),
                "\"classes\" must name 2 to " + MOST_CLASSES + " classes, in the order of the output");
        require(
                colours == null
                        || (colours.size() == classes.size()
                                && colours.stream()
                                        .allMatch(colour -> colour != null && colour.matches("#\\p{XDigit}{6}"))),
                "\"colours\" needs one \"#rrggbb\" for each class");
        require(
                size == null
                        || (size.size() == 2
                                && size.stream().allMatch(side -> side != null && side >= 64)
                                && (long) size.get(0) * size.get(1) <= MOST_PIXELS),
                "\"size\" must be a width and a height, each from 64, of at most " + MOST_PIXELS + " pixels");
    }

    private static boolean isTriple(List<Float> values) {
        return values.size() == 3 && values.stream().allMatch(value -> value != null && Float.isFinite(value));
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ModelException(otherwise);
        }
    }

    /** Reads a card file. */
    public static ModelCard read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(in.readNBytes(MOST_BYTES + 1), file.toString());
        } catch (NoSuchFileException e) {
            throw new ModelException("there is no model card at " + file, e);
        } catch (IOException e) {
            throw new ModelException("cannot read the model card " + file + ": " + e.getMessage(), e);
        }
    }

    static ModelCard parse(byte[] json, String name) throws IOException {
        require(json.length <= MOST_BYTES, name + " is over 1 MB, so it is not a model card");
        try {
            JsonNode tree = JSON.readTree(json);
            require(tree.isObject(), name + " must hold one JSON object");
            List<String> known = Arrays.stream(ModelCard.class.getRecordComponents())
                    .map(field -> field.getName())
                    .toList();
            // Before binding, or a misspelt field would be reported as a missing one.
            tree.fieldNames()
                    .forEachRemaining(field -> require(
                            known.contains(field),
                            name + ": unknown field \"" + field + "\"; the fields are " + String.join(", ", known)));
            return JSON.treeToValue(tree, ModelCard.class);
        } catch (JsonMappingException e) {
            String field = e.getPath().stream()
                    .map(step -> step.getFieldName())
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining("."));
            throw new ModelException(
                    name + ": "
                            + (e.getCause() instanceof ModelException refusal
                                    ? refusal.getMessage()
                                    : field.isEmpty()
                                            ? e.getOriginalMessage()
                                            : "\"" + field + "\" is missing, misspelt or of the wrong type"),
                    e);
        } catch (JsonProcessingException e) {
            throw new ModelException(
                    name + " is not JSON at line " + e.getLocation().getLineNr() + ": " + e.getOriginalMessage(), e);
        }
    }

    /** This card with other weights, for a model file at another path. */
    public ModelCard tuned(String onnxPath, Tuning weights) {
        return new ModelCard(
                onnxPath, channels, mean, std, classes, colours, output, size, mirror, weights, calibration, about);
    }

    /** The card as JSON. */
    public String toJson() {
        return JSON.valueToTree(this).toPrettyString() + "\n";
    }

    /** The card's colours, or hues a golden angle apart. */
    List<String> palette() {
        return colours != null
                ? colours
                : IntStream.range(0, classes.size()).mapToObj(ModelCard::colour).toList();
    }

    private static String colour(int id) {
        int[] rgb = new int[3];
        Arrays.setAll(rgb, channel ->
                (int) (140 + (id % 2 == 0 ? 110 : 75) * Math.cos(2.39996 * id + 2 * Math.PI * channel / 3)));
        return String.format("#%02x%02x%02x", rgb[0], rgb[1], rgb[2]);
    }
}
