package dev.saccade.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.SampleFrames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** A network on ONNX Runtime. */
public final class OnnxNetwork implements Network {
    private static final String BUNDLED = "street";
    /** The coarsest stride in common use. A larger ratio means an output whose size does not follow the input's. */
    private static final int MAX_STRIDE = 32;

    private final ModelCard card;
    private final OnnxSession graph;
    private final String output;
    private final Scores.Kind kind;
    private final ModelInfo info;
    /** Calls hold the read lock and {@link #close} the write lock, so native memory is never freed under a call. */
    private final ReadWriteLock sessionLock = new ReentrantReadWriteLock();

    private boolean closed;

    private OnnxNetwork(String name, ModelCard card, long checksum, OnnxSession graph) throws OrtException {
        this.card = card;
        this.graph = graph;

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
        Size trialSize = graph.trialSize();
        OutputTensor trial =
                graph.run(writer, SampleFrames.pixels(trialSize), trialSize, graph.reader(output, classes), null);
        kind = trial.scores(trial.kind(), classes).kind();
        // Padding makes the measured ratio inexact, as with 257 pixels in and 33 out. Real strides are powers of two.
        int stride = Integer.highestOneBit(
                (int) Math.round(1.25 * trialSize.width() / trial.size().width()));
        info = describe(name, checksum, multiple, Math.max(1, Math.min(MAX_STRIDE, stride)));
    }

    /** Joins what the card says with what trying the graph has shown. */
    private ModelInfo describe(String name, long checksum, int multiple, int stride) {
        Optional<Size> fixed = Optional.ofNullable(graph.input().fixed());
        int pixels = card.size() != null
                ? card.size().get(0) * card.size().get(1)
                : Math.min(
                        ModelInfo.MAX_WORKING_PIXELS,
                        Math.max(
                                ModelInfo.DEFAULT_WORKING_PIXELS,
                                fixed.map(Size::area).orElse(0)));
        // Stored camera states name this digest, so what goes into it must not change.
        CRC32 digest = new CRC32();
        digest.update(List.of(checksum, card.channels(), card.mean(), card.std(), card.classes(), output, pixels)
                .toString()
                .getBytes(UTF_8));
        ModelInfo.Builder builder = ModelInfo.builder(String.format("%s@%08x", name, digest.getValue()), card.classes())
                .workingPixels(pixels)
                .inputMultiple(multiple)
                .outputStride(stride);
        fixed.ifPresent(builder::fixedInput);
        Optional.ofNullable(card.colours()).ifPresent(builder::colours);
        Optional.ofNullable(card.mirror()).ifPresent(builder::mirror);
        Optional.ofNullable(card.context()).ifPresent(builder::contextPixels);
        Optional.ofNullable(card.temperature()).ifPresent(builder::temperature);
        Optional.ofNullable(card.tuning()).ifPresent(builder::tuning);
        Optional.ofNullable(card.calibration()).ifPresent(builder::calibration);
        return builder.build();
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

    private static OnnxNetwork open(
            String name, ModelCard card, long checksum, OnnxSession.Source source, Compute compute) {
        try {
            OnnxSession graph = new OnnxSession(source, compute);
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
        SessionRunner reader = graph.reader(output, card.classes().size());
        return request -> {
            sessionLock.readLock().lock();
            try {
                if (closed) {
                    throw new IllegalStateException("the network is closed; close its segmenters first");
                }
                return run(request, writer, reader);
            } catch (OrtException e) {
                throw new ModelException(
                        "the model failed on an input of " + request.inputSize() + ": " + e.getMessage(), e);
            } finally {
                sessionLock.readLock().unlock();
            }
        };
    }

    private Optional<Scores> run(InferenceRequest request, InputWriter writer, SessionRunner reader)
            throws OrtException {
        try (AbortableRun run = new AbortableRun(request.deadline())) {
            try {
                OutputTensor tensor = graph.run(
                        writer,
                        request.frame().crop(request.region(), request.inputSize(), request.mirrored()),
                        request.inputSize(),
                        reader,
                        run.options());
                return Optional.of(tensor.scores(kind, card.classes().size()));
            } catch (OrtException e) {
                if (run.wasAborted()) {
                    return Optional.empty();
                }
                throw e;
            }
        }
    }

    /** Waits for the calls that are running, and frees the model. Later calls throw {@link IllegalStateException}. */
    @Override
    public void close() {
        sessionLock.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                graph.close();
            }
        } finally {
            sessionLock.writeLock().unlock();
        }
    }
}
