package dev.saccade.label;

/**
 * A file that the command wrote, and what it was made from. This is one line of the {@link Journal}.
 *
 * @param name its path from the output folder, with {@code /} between the parts
 * @param digest of its content
 */
record OutputFile(String name, String digest, Origin origin) {
    /**
     * What a file was made from.
     *
     * @param model a digest of the model and how it is run
     * @param input a digest of a mask's photograph, or of the masks in an export
     * @param photograph the name of a mask's photograph; empty for any other file
     * @param stamp that photograph's size and times. While they are the same, it need not be read again
     */
    record Origin(String model, String input, String photograph, String stamp) {
        Origin(String model, String input) {
            this(model, input, "", "");
        }
    }

    boolean isMask() {
        return !origin.photograph().isEmpty();
    }

    OutputFile withStamp(String stamp) {
        return new OutputFile(name, digest, new Origin(origin.model(), origin.input(), origin.photograph(), stamp));
    }
}
