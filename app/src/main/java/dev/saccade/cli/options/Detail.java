package dev.saccade.cli.options;

import picocli.CommandLine.Option;

/** Whether a model may be shown a camera's own pixels. */
public enum Detail {
    /** As far as its card's detail allows, and where that pays. */
    AUTO,
    /** It keeps to its working size. */
    OFF;

    /** The {@code --detail} option, for the commands that have it. */
    public static final class Options {
        @Option(
                names = "--detail",
                paramLabel = "auto|off",
                defaultValue = "auto",
                description = "With auto, a model whose card has a detail, as general does, looks at the picture's own"
                        + " pixels where that changes the mask. With off it keeps to its working size, for less CPU.")
        Detail detail = AUTO;

        public boolean isOn() {
            return detail == AUTO;
        }
    }
}
