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
import org.jspecify.annotations.Nullable;

/**
 * A model's JSON card: what its graph cannot tell. {@code docs/models.md} describes the fields.
 *
 * @param int8 a quantised twin of the {@code onnx} file, which runs in its place on the CPU
 * @param size the working width and height; a frame of another shape is scaled to the same area
 * @param about anything for people to read: data, terms, recipe and scores
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ModelCard(
        String onnx,
        @Nullable String int8,
        String channels,
        List<Float> mean,
        List<Float> std,
        List<String> classes,
        @Nullable List<String> colours,
        @Nullable String output,
        @Nullable List<Integer> size,
        @Nullable Boolean mirror,
        @Nullable Integer context,
        @Nullable Float temperature,
        @Nullable Tuning tuning,
        @Nullable Calibration calibration,
        @Nullable JsonNode about) {
    /** Hundreds of times the size of a card with 255 named classes. */
    private static final int MAX_BYTES = 1 << 20;

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .build();

    /** Refuses a card that is incomplete or contradicts itself. */
    public ModelCard {
        require(onnx != null, "add \"onnx\": the model file's path, from the card's folder");
        require(int8 == null || !int8.isBlank(), "\"int8\" must be the INT8 file's path, from the card's folder");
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
                        && classes.size() <= ModelInfo.MAX_CLASSES
                        && classes.stream().allMatch(Objects::nonNull),
                "\"classes\" must name 2 to " + ModelInfo.MAX_CLASSES + " classes, in the order of the output");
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
                                && (long) size.get(0) * size.get(1) <= ModelInfo.MAX_WORKING_PIXELS),
                "\"size\" must be a width and a height, each from 64, of at most " + ModelInfo.MAX_WORKING_PIXELS
                        + " pixels");
        require(context == null || context >= 0, "\"context\" must be a number of pixels, from 0");
        require(
                temperature == null || (temperature > 0 && Float.isFinite(temperature)),
                "\"temperature\" must be above 0");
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
            return parse(in.readNBytes(MAX_BYTES + 1), file.toString());
        } catch (NoSuchFileException e) {
            throw new ModelException("there is no model card at " + file, e);
        } catch (IOException e) {
            throw new ModelException("cannot read the model card " + file + ": " + e.getMessage(), e);
        }
    }

    static ModelCard parse(byte[] json, String name) throws IOException {
        require(json.length <= MAX_BYTES, name + " is over 1 MB, so it is not a model card");
        try {
            JsonNode tree = JSON.readTree(json);
            require(tree.isObject(), name + " must hold one JSON object");
            List<String> known = Arrays.stream(ModelCard.class.getRecordComponents())
                    .map(field -> field.getName())
                    .toList();
            // Checked before binding, which would report a misspelt field as a missing one.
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

    /** This card with other weights, for model files at other paths. */
    public ModelCard tuned(String onnxPath, @Nullable String int8Path, Tuning weights) {
        return new ModelCard(
                onnxPath,
                int8Path,
                channels,
                mean,
                std,
                classes,
                colours,
                output,
                size,
                mirror,
                context,
                temperature,
                weights,
                calibration,
                about);
    }

    /** The card as JSON. */
    public String toJson() {
        return JSON.valueToTree(this).toPrettyString() + "\n";
    }
}
