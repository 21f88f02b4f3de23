package dev.saccade.cli.label;

import dev.saccade.engine.model.ModelCard;
import dev.saccade.engine.model.OnnxNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A digest of all that a mask depends on, besides its photograph. The model's id is not enough: it leaves out the
 * precision, the device, the card's tuning, the INT8 twin, and weights that are stored outside the ONNX file.
 */
final class ModelDigest {
    /** What exporters add to an ONNX file's name for the file that holds its weights. */
    private static final List<String> EXTERNAL_DATA_SUFFIXES = List.of("_data", ".data");

    private ModelDigest() {}

    /** {@code source} is the card or ONNX file that the network was loaded from; empty for the bundled model. */
    static String of(OnnxNetwork network, Optional<Path> source) throws IOException {
        List<String> parts =
                new ArrayList<>(List.of(network.description(), network.info().toString()));
        if (source.isPresent()) {
            Path cardFile = OnnxNetwork.cardOf(source.get());
            ModelCard card = ModelCard.read(cardFile);
            Path weights = cardFile.equals(source.get()) ? OnnxNetwork.weightsOf(cardFile, card) : source.get();
            if (network.usesInt8Twin()) {
                weights = OnnxNetwork.int8WeightsOf(cardFile, card).orElseThrow();
                parts.add(Digest.of(weights));
            }
            for (String suffix : EXTERNAL_DATA_SUFFIXES) {
                Path data = Path.of(weights + suffix);
                if (Files.isRegularFile(data)) {
                    parts.add(Digest.of(data));
                }
            }
        } else if (network.usesInt8Twin()) {
            parts.add(Digest.of(OnnxNetwork.bundledInt8Weights()));
        }
        return Digest.ofLines(parts);
    }
}
