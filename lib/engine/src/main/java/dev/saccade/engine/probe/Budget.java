package dev.saccade.engine.probe;

import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The most that one frame may cost. Under every budget but {@link Full}, a probe is made only if it pays. {@code
 * toString} gives the form that {@link #parse} reads.
 */
public sealed interface Budget {
    /**
     * The default: a camera that uses the network much must show more gain for each probe.
     *
     * @param live whether a frame has a deadline, of {@link #LIVE_MS}. Without one, every run gives the same masks
     */
    record Auto(boolean live) implements Budget {
        /** The time that a live frame has: that between two frames at 30 a second. */
        public static final double LIVE_MS = 33;

        @Override
        public String toString() {
            return "auto";
        }
    }

    /** Wall time from frame in to mask out. */
    record Time(double milliseconds) implements Budget {
        /** An hour is far beyond any use, and keeps nanoseconds clear of overflow. */
        public Time {
            if (!(milliseconds > 0 && milliseconds <= 3_600_000)) {
                throw new IllegalArgumentException("a time budget must be above 0ms and at most an hour");
            }
        }

        @Override
        public String toString() {
            return plain(milliseconds) + "ms";
        }
    }

    /**
     * A percentage of the input pixels of one whole-frame run. Solver work is fixed, so every run gives the same masks.
     */
    record Share(double percent) implements Budget {
        /** Refuses a percentage outside (0, 100]. */
        public Share {
            if (!(percent > 0 && percent <= 100)) {
                throw new IllegalArgumentException("a share budget must be above 0% and at most 100%");
            }
        }

        @Override
        public String toString() {
            return plain(percent) + "%";
        }
    }

    /** The model on the whole of every frame. */
    record Full() implements Budget {
        @Override
        public String toString() {
            return "full";
        }
    }

    /** The time that a frame has, if the budget sets one. */
    default OptionalDouble deadlineMs() {
        if (this instanceof Time time) {
            return OptionalDouble.of(time.milliseconds());
        }
        return this instanceof Auto auto && auto.live() ? OptionalDouble.of(Auto.LIVE_MS) : OptionalDouble.empty();
    }

    /** Reads {@code auto}, which is then not live, {@code 33ms}, {@code 0.5s}, {@code 20%} or {@code full}. */
    static Budget parse(String text) {
        String lower = text.strip().toLowerCase(Locale.ROOT);
        if (lower.equals("auto")) {
            return new Auto(/* live= */ false);
        }
        if (lower.equals("full")) {
            return new Full();
        }
        Matcher matcher = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+) ?(ms|s|%)").matcher(lower);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("'" + text
                    + "' is not a budget; give auto, a time (33ms), a share of the model's run (20%) or full");
        }
        double amount = Double.parseDouble(matcher.group(1));
        return matcher.group(2).equals("%")
                ? new Share(amount)
                : new Time(matcher.group(2).equals("s") ? 1000 * amount : amount);
    }

    private static String plain(double value) {
        return String.format(Locale.ROOT, "%.3f", value).replaceFirst("\\.?0+$", "");
    }
}
