package dev.saccade.cli.options;

import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.hub.Hub;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which model, and on what. */
public final class ModelOptions {
    enum Device {
        CPU,
        CUDA
    }

    @Option(
            names = "--model",
            paramLabel = "MODEL",
            description =
                    "A model card, an .onnx file with a card beside it, or hf:OWNER/REPO (default: the bundled street model).")
    @Nullable
    String model;

    @Option(names = "--threads", paramLabel = "N", description = "Cores that one camera's frame may use.")
    public int threads = 1;

    @Option(names = "--device", paramLabel = "cpu|cuda", defaultValue = "cpu", description = "Where the model runs.")
    Device device = Device.CPU;

    public OnnxNetwork load() {
        Compute compute = new Compute(Converters.within("--threads", threads, 1, 256), device == Device.CUDA);
        return file().map(file -> OnnxNetwork.load(file, compute)).orElseGet(() -> OnnxNetwork.bundled(compute));
    }

    /** The card or ONNX file, fetched first if it is on the hub. */
    public Optional<Path> file() {
        return Optional.ofNullable(model)
                .map(name -> name.startsWith("hf:")
                        ? Hub.fromEnvironment(System.getenv(), System.err::println)
                                .fetch(name.substring(3))
                        : Path.of(name));
    }
}
