package dev.saccade.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import dev.saccade.engine.image.Size;
import dev.saccade.scene.Picture;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** A network on ONNX Runtime. */
public final class OnnxNetwork implements Network {
    private static final String BUNDLED = "street";
    /** CamVid's 480 by 360, at which a small network takes tens of milliseconds. */
    private static final int USUAL_PIXELS = 480 * 360;

    private final ModelCard card;
    private final Graph graph;
    private final String output;
    private final Scores.Kind kind;
    private final ModelInfo info;
    private final ScheduledThreadPoolExecutor watchdog = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "saccade-watchdog");
        thread.setDaemon(true);
        return thread;
    });

    private OnnxNetwork(String name, ModelCard card, long checksum, Graph graph) throws OrtException {
        this.card = card;
        this.graph = graph;
        watchdog.setRemoveOnCancelPolicy(true);
        List<String> outputs = graph.outputs();
        if (card.output() == null ? outputs.size() > 1 : !outputs.contains(card.output())) {
            throw new ModelException(
                    "set the card's \"output\" to one of the model's outputs: " + String.join(", ", outputs));
        }
        if (graph.input().type() == OnnxJavaType.UINT8
                && !(card.mean().equals(List.of(0f, 0f, 0f)) && card.std().equals(List.of(1f, 1f, 1f)))) {
            throw new ModelException(
                    "the model takes raw bytes, so the card's \"mean\" must be [0, 0, 0] and its \"std\" [1, 1, 1]");
        }
        output = card.output() == null ? outputs.get(0) : card.output();
        InputWriter writer = new InputWriter(graph.input(), card.channels(), card.mean(), card.std());
        int classes = card.classes().size();
        int multiple = graph.findMultiple(writer, output, classes);
        Picture trial = graph.trialPicture();
        OutputTensor answer = graph.run(
                writer, trial.bgr(), new Size(trial.width(), trial.height()), graph.reader(output, classes), null);
        kind = answer.scores(answer.kind(), classes).kind();

        Size fixed = graph.input().fixed();
        int pixels = card.size() != null
                ? card.size().get(0) * card.size().get(1)
                : Math.min(ModelCard.MOST_PIXELS, Math.max(USUAL_PIXELS, fixed == null ? 0 : fixed.area()));
        CRC32 digest = new CRC32();
        digest.update(List.of(checksum, card.channels(), card.mean(), card.std(), card.classes(), output, pixels)
                .toString()
                .getBytes(UTF_8));
        info = new ModelInfo(
                String.format("%s@%08x", name, digest.getValue()),
                card.classes(),
                card.palette(),
                fixed,
                multiple,
                Objects.requireNonNullElse(card.mirror(), false),
                pixels,
                Objects.requireNonNullElse(card.tuning(), Tuning.DEFAULT),
                Objects.requireNonNullElse(card.calibration(), Calibration.NONE));
    }

    /** Loads the street model that comes with Saccade. */
    public static OnnxNetwork bundled(Compute compute) {
        byte[] weights = bundledWeights();
        CRC32 checksum = new CRC32();
        checksum.update(weights);
        return open(
                BUNDLED,
                bundledCard(),
                checksum.getValue(),
                (environment, options) -> environment.createSession(weights, options),
                compute);
    }

    /** The bundled model's card. */
    public static ModelCard bundledCard() {
        try {
            return ModelCard.parse(resource(".json"), BUNDLED);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bundled model's ONNX file. */
    public static byte[] bundledWeights() {
        return resource(".onnx");
    }

    private static byte[] resource(String extension) {
        try (InputStream in = Objects.requireNonNull(OnnxNetwork.class.getResourceAsStream(BUNDLED + extension))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Loads a model and tries it once, so that a card that does not fit is refused at the start.
     *
     * @param file a card, or an ONNX file with a card of the same name beside it
     * @throws ModelException naming the cause
     */
    public static OnnxNetwork load(Path file, Compute compute) {
        Path cardFile = cardOf(file);
        ModelCard card = ModelCard.read(cardFile);
        Path weights = cardFile.equals(file) ? weightsOf(cardFile, card) : file;
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(weights), new CRC32())) {
            in.transferTo(OutputStream.nullOutputStream());
            return open(
                    stem(cardFile),
                    card,
                    in.getChecksum().getValue(),
                    (environment, options) -> environment.createSession(weights.toString(), options),
                    compute);
        } catch (IOException e) {
            throw new ModelException(cardFile + ": cannot read its model file " + weights, e);
        }
    }

    /** The card that a path stands for: itself, or the one beside an ONNX file. */
    public static Path cardOf(Path file) {
        if (!file.toString().toLowerCase(Locale.ROOT).endsWith(".onnx")) {
            return file;
        }
        Path card = file.resolveSibling(stem(file) + ".json");
        if (!Files.exists(card)) {
            throw new ModelException(
                    !Files.exists(file)
                            ? "there is no model at " + file
                            : file + " needs a card at " + card
                                    + " with \"channels\", \"mean\", \"std\" and \"classes\"; `saccade model inspect` drafts one");
        }
        return card;
    }

    /** The model file that a card names. Cards written on Windows have backslashes. */
    public static Path weightsOf(Path cardFile, ModelCard card) {
        return cardFile.resolveSibling(card.onnx().replace('\\', '/'));
    }

    private static String stem(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", "");
    }

    private static OnnxNetwork open(String name, ModelCard card, long checksum, Graph.Source source, Compute compute) {
        try {
            Graph graph = new Graph(source, compute);
            try {
                return new OnnxNetwork(name, card, checksum, graph);
            } catch (OrtException | ModelException e) {
                graph.close();
                throw e;
            }
        } catch (OrtException e) {
            throw new ModelException("ONNX Runtime cannot run " + card.onnx() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public ModelInfo info() {
        return info;
    }

    @Override
    public Runner runner() {
        InputWriter writer = new InputWriter(graph.input(), card.channels(), card.mean(), card.std());
        int classes = card.classes().size();
        OutputReader reader = graph.reader(output, classes);
        return (bgr, size, limitNanos) -> {
            try (Abort abort = new Abort(watchdog, limitNanos)) {
                try {
                    return graph.run(writer, bgr, size, reader, abort.options()).scores(kind, classes);
                } catch (OrtException e) {
                    if (abort.fired()) {
                        return null;
                    }
                    throw e;
                }
            } catch (OrtException e) {
                throw new ModelException("the model failed on an input of " + size + ": " + e.getMessage(), e);
            }
        };
    }

    @Override
    public void close() {
        watchdog.shutdownNow();
        graph.close();
    }
}
