package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Drafts a card from a graph and its metadata. What they cannot tell is null, so the card is refused until it is filled in. */
final class CardDraft {
    private CardDraft() {}

    /** {@code path} leads from the card's folder to the model, and {@code output} is the map to read. */
    static String of(String path, OnnxSession graph, ModelOutputs outputs, String output) throws OrtException {
        InputFormat input = graph.input();
        OutputTensor map = Objects.requireNonNull(outputs.maps().get(output));
        UltralyticsMetadata ultralytics = UltralyticsMetadata.of(graph).orElse(null);
        int depth = input.channels() == 1 ? 1 : 3;
        boolean raw = input.type() == OnnxJavaType.UINT8;
        // Ultralytics gives every model RGB from 0 to 1.
        boolean scaleIsKnown = raw || ultralytics != null;

        Map<String, @Nullable Object> card = new LinkedHashMap<>();
        card.put(TfliteFile.isNamedSo(Path.of(path)) ? "tflite" : "onnx", path);
        card.put("channels", depth == 1 ? "grey" : ultralytics != null ? "rgb" : null);
        card.put("mean", scaleIsKnown ? Collections.nCopies(depth, 0) : null);
        card.put("std", scaleIsKnown ? Collections.nCopies(depth, raw ? 1 : 255) : null);
        if (graph.outputs().size() > 1) {
            card.put("output", output);
        }
        // Ids do not tell how many classes there are.
        card.put(
                "classes",
                map.kind() == Scores.Kind.IDS
                        ? null
                        : IntStream.range(0, Math.max(2, map.channels()))
                                .mapToObj(id -> "class " + id)
                                .toList());
        if (ultralytics != null) {
            add(ultralytics, input, card);
        }
        return new JsonMapper().valueToTree(card).toPrettyString();
    }

    private static void add(UltralyticsMetadata metadata, InputFormat input, Map<String, @Nullable Object> card) {
        metadata.classes().ifPresent(classes -> card.put("classes", classes));
        if (input.fixed() != null) {
            card.put("letterbox", UltralyticsMetadata.LETTERBOX);
        } else {
            metadata.size()
                    .map(size -> List.of(size.width(), size.height()))
                    .filter(ModelCard::isWorkingSize)
                    .ifPresent(sides -> card.put("size", sides));
        }
        if (!metadata.about().isEmpty()) {
            card.put("about", metadata.about());
        }
    }
}
