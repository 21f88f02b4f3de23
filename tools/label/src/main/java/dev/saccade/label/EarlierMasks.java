package dev.saccade.label;

import dev.saccade.label.OutputFile.Origin;
import dev.saccade.label.OutputFolder.Condition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The masks of earlier runs, sorted by what they are worth now.
 *
 * @param current those that this run would write again, with their photographs' present stamps
 * @param outdated those whose photograph, name or model has changed
 * @param orphaned those whose photograph is gone, and whose name no other needs. They cannot be made again
 * @param edited those that the user has changed
 * @param lost those that are missing or cut short
 * @param mostPhotographsFound whether at least half of the masks' photographs are still there, unchanged
 */
record EarlierMasks(
        List<OutputFile> current,
        List<OutputFile> outdated,
        List<OutputFile> orphaned,
        List<OutputFile> edited,
        List<OutputFile> lost,
        boolean mostPhotographsFound) {

    /** {@code stamp} is the photograph's, if its content is still the same. */
    private record Finding(Condition condition, Optional<String> stamp) {}

    /**
     * Compares the journal with the masks and photographs on disk, and changes nothing.
     *
     * @param maskNames from each photograph's name to its mask's
     * @param model the digest of this run's model
     */
    static EarlierMasks check(
            OutputFolder folder, PhotographTree tree, Map<String, String> maskNames, String model, Workers workers)
            throws IOException, InterruptedException {
        List<OutputFile> masks =
                folder.journal().files().stream().filter(OutputFile::isMask).toList();
        List<OutputFile> current = new ArrayList<>();
        List<OutputFile> outdated = new ArrayList<>();
        List<OutputFile> orphaned = new ArrayList<>();
        Set<String> neededNames =
                maskNames.values().stream().map(MaskNames::fold).collect(Collectors.toSet());
        List<OutputFile> edited = new ArrayList<>();
        List<OutputFile> lost = new ArrayList<>();
        List<OutputFile> withPhotograph = new ArrayList<>();
        workers.forEach(
                "Checking earlier masks",
                masks,
                mask -> new Finding(folder.conditionOf(mask), stampIfUnchanged(tree, mask.origin())),
                (mask, finding) -> {
                    String photograph = mask.origin().photograph();
                    finding.stamp().ifPresent(stamp -> withPhotograph.add(mask));
                    boolean sameModel = mask.origin().model().equals(model);
                    if (finding.condition() == Condition.LOST) {
                        lost.add(mask);
                    } else if (finding.condition() == Condition.EDITED) {
                        edited.add(mask);
                    } else {
                        if (sameModel
                                && finding.stamp().isPresent()
                                && mask.name().equals(maskNames.get(photograph))) {
                            current.add(mask.withStamp(finding.stamp().get()));
                        } else if (maskNames.containsKey(photograph)
                                || neededNames.contains(MaskNames.fold(mask.name()))) {
                            outdated.add(mask);
                        } else {
                            orphaned.add(mask);
                        }
                    }
                });
        return new EarlierMasks(
                current, outdated, orphaned, edited, lost, 2 * withPhotograph.size() >= masks.size() - lost.size());
    }

    /** A photograph that was only copied or touched has a new stamp, so then its content decides. */
    private static Optional<String> stampIfUnchanged(PhotographTree tree, Origin origin) {
        Path file = tree.fileOf(origin.photograph());
        try {
            String stamp = FileStamp.of(file);
            boolean unchanged = stamp.equals(origin.stamp())
                    || (Files.isRegularFile(file) && Digest.of(file).equals(origin.input()));
            return unchanged ? Optional.of(stamp) : Optional.empty();
        } catch (IOException e) {
            // If the photograph still exists, the attempt to segment it reports the cause.
            return Optional.empty();
        }
    }
}
