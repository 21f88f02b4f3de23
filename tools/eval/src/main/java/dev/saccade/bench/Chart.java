package dev.saccade.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A line chart, as SVG. */
public final class Chart {
    private static final int WIDTH = 860;
    private static final int HEIGHT = 460;
    private static final int LEFT = 80;
    private static final int RIGHT = 660;
    private static final int TOP = 50;
    private static final int BOTTOM = 400;
    /** The first colour, which is Saccade's, stands out. The legend lists the lines in this order. */
    private static final List<String> COLOURS = List.of(
            "#d6336c", "#1c7ed6", "#2b8a3e", "#e67700", "#7048e8", "#0c8599", "#868e96", "#a9742c", "#74b816",
            "#f783ac", "#364fc7", "#212529", "#66d9e8", "#fab005", "#862e9c");

    private final Map<String, List<double[]>> series = new LinkedHashMap<>();

    /** Adds a point to the line of this name. */
    public void add(String name, double x, double y) {
        series.computeIfAbsent(name, key -> new ArrayList<>()).add(new double[] {x, y});
    }

    /** An axis from one round number to another. */
    private record Scale(double low, double step, int steps, int from, int to) {
        static Scale of(DoubleSummaryStatistics values, int from, int to) {
            double span = Math.max(values.getMax() - values.getMin(), 1e-3 * Math.max(1, Math.abs(values.getMax())));
            double power = Math.pow(10, Math.floor(Math.log10(span / 4)));
            double step = power * (span / power > 20 ? 5 : span / power > 8 ? 2 : 1);
            double low = Math.floor(values.getMin() / step) * step;
            return new Scale(low, step, (int) Math.max(1, Math.ceil((values.getMax() - low) / step)), from, to);
        }

        double place(double value) {
            return from + (to - from) * (value - low) / (step * steps);
        }

        String label(int tick) {
            return String.format(
                    Locale.ROOT, "%,." + Math.max(0, (int) -Math.floor(Math.log10(step))) + "f", low + tick * step);
        }
    }

    /** Draws the chart. It must have a point. */
    public String toSvg(String title, String across, String up) {
        Scale x = Scale.of(values(0), LEFT, RIGHT);
        Scale y = Scale.of(values(1), BOTTOM, TOP);
        StringBuilder svg = new StringBuilder();
        append(
                svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12'><rect width='100%%' height='100%%' fill='white'/>",
                WIDTH,
                HEIGHT);
        append(svg, "<text x='%d' y='28' font-size='16'>%s</text>", LEFT, escape(title));
        append(
                svg,
                "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
                (LEFT + RIGHT) / 2,
                BOTTOM + 42,
                escape(across));
        append(
                svg,
                "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>%s</text>",
                (TOP + BOTTOM) / 2,
                escape(up));
        for (int tick = 0; tick <= x.steps(); tick++) {
            append(
                    svg,
                    "<path d='M%.1f %dV%d' stroke='#e9ecef'/><text x='%1$.1f' y='%d' text-anchor='middle'>%s</text>",
                    x.place(x.low() + tick * x.step()),
                    TOP,
                    BOTTOM,
                    BOTTOM + 18,
                    x.label(tick));
        }
        for (int tick = 0; tick <= y.steps(); tick++) {
            append(
                    svg,
                    "<path d='M%d %.1fH%d' stroke='#e9ecef'/><text x='%d' y='%2$.1f' dy='4' text-anchor='end'>%s</text>",
                    LEFT,
                    y.place(y.low() + tick * y.step()),
                    RIGHT,
                    LEFT - 6,
                    y.label(tick));
        }
        int index = 0;
        for (Map.Entry<String, List<double[]>> line : series.entrySet()) {
            String colour = COLOURS.get(index % COLOURS.size());
            List<double[]> points = line.getValue().stream()
                    .sorted(Comparator.comparingDouble(point -> point[0]))
                    .toList();
            append(
                    svg,
                    "<polyline fill='none' stroke='%s' stroke-width='%d' points='%s'/>",
                    colour,
                    index == 0 ? 3 : 1,
                    points.stream()
                            .map(point -> String.format(Locale.ROOT, "%.1f,%.1f", x.place(point[0]), y.place(point[1])))
                            .collect(Collectors.joining(" ")));
            points.forEach(point -> append(
                    svg,
                    "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'/>",
                    x.place(point[0]),
                    y.place(point[1]),
                    colour));
            append(
                    svg,
                    "<circle cx='%d' cy='%d' r='5' fill='%s'/><text x='%d' y='%2$d' dy='4'>%s</text>",
                    RIGHT + 30,
                    TOP + 8 + 22 * index++,
                    colour,
                    RIGHT + 42,
                    escape(line.getKey()));
        }
        return svg.append("</svg>\n").toString();
    }

    private DoubleSummaryStatistics values(int axis) {
        return series.values().stream()
                .flatMap(List::stream)
                .mapToDouble(point -> point[axis])
                .summaryStatistics();
    }

    private static void append(StringBuilder svg, String format, Object... values) {
        new java.util.Formatter(svg, Locale.ROOT).format(format + "\n", values);
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replaceAll("\\p{Cntrl}", " ");
    }
}
