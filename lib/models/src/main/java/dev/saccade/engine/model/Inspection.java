package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import dev.saccade.engine.image.Size;
import dev.saccade.tflite.TfliteImport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * What an ONNX or TFLite file shows of itself, without a card.
 *
 * @param findings lines for people to read
 * @param draft a card in which what the graph cannot tell is null, so that it is refused until someone fills it in
 */
public record Inspection(List<String> findings, String draft) {
    private static final int TIMED_RUNS = 5;

    /** Loads a model, runs it on a sample picture, and times it. The draft is for a card beside the model. */
    public static Inspection of(Path file, Compute compute) {
        return of(file, file, compute);
    }

    /** The same, with a draft for a card that is to be at {@code card}, in a folder that exists. */
    public static Inspection of(Path file, Path card, Compute compute) {
        return of(file, card, path -> ModelFile.at(path, /* isTflite= */ false, /* keepSize= */ false), compute);
    }

    /** The same for a card's model, as the card has it run. */
    public static Inspection of(CardFiles files, Compute compute) {
        return of(files.weights(), files.path(), files::modelAt, compute);
    }

    private static Inspection of(Path file, Path card, Function<Path, ModelFile> reader, Compute compute) {
        if (!Files.isRegularFile(file)) {
            throw new ModelException("there is no model at " + file);
        }
        try (OnnxSession graph = new OnnxSession(reader.apply(file), compute)) {
            return of(graph, CardFiles.pathFrom(card, file), compute);
        } catch (OrtException e) {
            throw new ModelException("ONNX Runtime cannot run " + file + ": " + e.getMessage(), e);
        }
    }

    private static Inspection of(OnnxSession graph, String path, Compute compute) throws OrtException {
        InputFormat input = graph.input();
        boolean raw = input.type() == OnnxJavaType.UINT8;
        int depth = input.channels() == 1 ? 1 : 3;
        InputWriter writer = new InputWriter(
                input,
                "rgb",
                Collections.nCopies(depth, raw ? 0f : 127.5f),
                Collections.nCopies(depth, raw ? 1f : 127.5f));
        Size size = graph.trialSize();
        byte[] trial = TrialPicture.pixels(size);
        List<String> findings = new ArrayList<>();
        ModelOutputs outputs = ModelOutputs.of(graph, writer, 0);
        outputs.maps()
                .forEach((name, map) -> findings.add(String.format(
                        Locale.ROOT,
                        "Output  %s: %s, %d channel(s) %s, %s for an input of %s",
                        name,
                        map.kind().name().toLowerCase(Locale.ROOT),
                        map.channels(),
                        map.planar() ? "first" : "last",
                        map.size(),
                        size)));
        outputs.refusals().forEach((name, reason) -> findings.add("Output  " + name + " cannot be used. It " + reason));
        String output = outputs.maps().keySet().iterator().next();
        findings.add(
                0,
                String.format(
                        Locale.ROOT,
                        "Input   %s: %s, %s, %s",
                        input.name(),
                        input.planar() ? "NCHW" : "NHWC",
                        input.type().name().toLowerCase(Locale.ROOT),
                        input.fixed() != null
                                ? "fixed at " + size
                                : "any size whose sides are multiples of "
                                        + graph.findSizeRule(writer, output, 0).multiple()));
        if (graph.metadata(TfliteImport.INPUT_WIDTH).isPresent()) {
            findings.add(
                    0,
                    "TFLite  made for " + graph.ownSize().orElseThrow() + "; \"fixed\": true keeps that size"
                            + (graph.metadata(TfliteImport.INPUT_SCALE).isPresent()
                                    ? ". Its input is quantised: if it takes a picture's bytes as they are, give a mean of 0 and a std of 1"
                                    : ""));
        }
        if (input.batch() > 1) {
            findings.add("Batch   fixed at " + input.batch()
                    + ", so each call does the work of that many pictures; an export with a batch of 1 is faster");
        }
        double[] times = new double[TIMED_RUNS];
        for (int i = 0; i < times.length; i++) {
            long started = System.nanoTime();
            graph.run(writer, trial, size, graph.reader(output, 0));
            times[i] = (System.nanoTime() - started) / 1e6;
        }
        Arrays.sort(times);
        findings.add(String.format(
                Locale.ROOT,
                "Time    %.1f ms for %s on %d thread(s), the median of %d runs",
                times[TIMED_RUNS / 2],
                size,
                compute.threads(),
                TIMED_RUNS));
        return new Inspection(findings, CardDraft.of(path, graph, outputs, output));
    }
}
