package dev.saccade.compare;

import dev.saccade.media.MaskPngDecoder;
import dev.saccade.protocol.ClassList;
import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.StillImages;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/** A comparison as one HTML file with no script, which shows the frames that differ most side by side. */
final class ComparisonPage {
    private static final String HEAD = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
            <title>Saccade comparison</title>
            <style>
            body { margin: 24px; background: #0d1117; color: #e6edf3; font: 14px/1.45 system-ui, sans-serif; }
            pre { white-space: pre-wrap; overflow-wrap: anywhere; }
            h2 { margin: 28px 0 8px; font-size: 15px; overflow-wrap: anywhere; }
            th, td { padding: 2px 16px 2px 0; text-align: right; font-variant-numeric: tabular-nums; }
            th:first-child, td:first-child { text-align: left; }
            i { display: inline-block; width: 12px; height: 12px; margin-right: 8px; border-radius: 3px; }
            span { margin-right: 12px; white-space: nowrap; }
            section { display: grid; grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); gap: 8px; }
            figure { margin: 0; overflow-wrap: anywhere; color: #9aa7b6; }
            figure div { display: grid; background: #000; }
            img { grid-area: 1 / 1; width: 100%; height: 100%; }
            img.frame { filter: grayscale(1); }
            img.frame + img { opacity: 0.55; }
            </style>
            <h1>Saccade comparison</h1>
            """;
    private static final int DIFFERENT_RGB = 0xFF3B30;
    private static final int IDS = 256;

    private final StringBuilder html = new StringBuilder(HEAD);
    private final Comparison.Report report;
    private final ClassNames names;
    private final ClassColours colours;

    private ComparisonPage(Comparison.Report report, Comparison comparison) {
        this.report = report;
        names = comparison.names();
        Map<String, Integer> preferred = new HashMap<>();
        comparison
                .mostDifferent()
                .forEach(scored -> addColours(scored.pair().first().classes(), preferred));
        comparison
                .mostDifferent()
                .forEach(scored -> addColours(scored.pair().second().classes(), preferred));
        colours = new ClassColours(
                report.classes().stream().map(Comparison.ClassScore::name).toList(), preferred);
    }

    static String render(List<String> summary, Comparison.Report report, Comparison comparison) {
        ComparisonPage page = new ComparisonPage(report, comparison);
        page.html.append("<pre>").append(escape(String.join("\n", summary))).append("</pre>\n");
        page.addTable(report.classes());
        List<Comparison.Scored> mostDifferent = comparison.mostDifferent();
        for (int i = 0; i < mostDifferent.size(); i++) {
            page.addFrame(report.mostDifferent().get(i), mostDifferent.get(i).pair());
        }
        return page.html.toString();
    }

    private void addColours(@Nullable ClassList classes, Map<String, Integer> byName) {
        if (classes != null) {
            int count = Math.min(classes.names().size(), classes.colours().size());
            for (int id = 0; id < count; id++) {
                byName.putIfAbsent(
                        names.matched(classes.names().get(id)),
                        Integer.parseInt(classes.colours().get(id), 1, 7, 16));
            }
        }
    }

    private String withSwatch(String name) {
        return String.format(Locale.ROOT, "<i style=\"background: #%06x\"></i>%s", colours.of(name), escape(name));
    }

    private void addTable(List<Comparison.ClassScore> classes) {
        html.append("<table><tr><th>Class<th>IoU<th>In A<th>In B\n");
        for (Comparison.ClassScore score : classes) {
            html.append(String.format(
                    Locale.ROOT,
                    "<tr><td>%s<td>%s<td>%s<td>%s%n",
                    withSwatch(score.name()),
                    ComparisonOutput.iouOf(score),
                    ComparisonOutput.percent(score.shareInA()),
                    ComparisonOutput.percent(score.shareInB())));
        }
        html.append("</table>\n");
    }

    private void addFrame(Comparison.FrameScore score, Pairing.Pair pair) {
        byte[] firstPng = pair.first().png().get().orElse(null);
        byte[] secondPng = pair.second().png().get().orElse(null);
        if (firstPng == null || secondPng == null) {
            return;
        }
        FrameSize size = Objects.requireNonNull(StillImages.sizeOf(firstPng)).within(FramePictures.SIDE);
        String[] first = namesOfPixels(firstPng, size, pair.first(), pair);
        String[] second = namesOfPixels(secondPng, size, pair.second(), pair);
        Optional<byte[]> firstPicture = pair.first().picture().get();
        Optional<byte[]> secondPicture = pair.second().picture().get().or(() -> firstPicture);
        html.append("<h2>").append(escape(ComparisonOutput.describe(score))).append("</h2>\n<section>");
        addFigure("A: " + report.a(), firstPicture.or(() -> secondPicture), size, at -> colours.of(first[at]));
        addFigure("B: " + report.b(), secondPicture, size, at -> colours.of(second[at]));
        addFigure("Where they differ", secondPicture, size, at -> first[at].equals(second[at]) ? 0 : DIFFERENT_RGB);
        html.append("</section>\n<p>");
        Stream.of(first, second)
                .flatMap(Arrays::stream)
                .distinct()
                .sorted()
                .forEach(name -> html.append("<span>").append(withSwatch(name)).append("</span> "));
        html.append("</p>\n");
    }

    private String[] namesOfPixels(byte[] png, FrameSize size, StoredMask mask, Pairing.Pair pair) {
        String[] byId = new String[IDS];
        Arrays.setAll(byId, id -> names.of(id, mask, pair));
        byte[] labels = new MaskPngDecoder().decode(png, size.width(), size.height());
        String[] pixels = new String[labels.length];
        Arrays.setAll(pixels, at -> byId[labels[at] & 255]);
        return pixels;
    }

    private void addFigure(String caption, Optional<byte[]> picture, FrameSize size, IntUnaryOperator rgbAt) {
        BufferedImage image = new BufferedImage(size.width(), size.height(), BufferedImage.TYPE_INT_RGB);
        Arrays.setAll(((DataBufferInt) image.getRaster().getDataBuffer()).getData(), rgbAt);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        try {
            ImageIO.write(image, "png", png);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot draw the page", e);
        }
        html.append("<figure><div>");
        picture.ifPresent(jpeg -> addImage("class=\"frame\" alt=\"\"", "jpeg", jpeg));
        addImage("alt=\"Mask\"", "png", png.toByteArray());
        html.append("</div><figcaption>").append(escape(caption)).append("</figcaption></figure>");
    }

    private void addImage(String attributes, String type, byte[] file) {
        html.append("<img " + attributes + " src=\"data:image/" + type + ";base64,")
                .append(Base64.getEncoder().encodeToString(file))
                .append("\">");
    }

    /** For text between tags. */
    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
