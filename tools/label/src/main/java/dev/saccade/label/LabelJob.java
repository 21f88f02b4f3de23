package dev.saccade.label;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.saccade.engine.model.ModelInfo;
import dev.saccade.label.OutputFile.Origin;
import dev.saccade.label.OutputFolder.Condition;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One run of the command, which brings an output folder up to date. All that is outdated is removed before anything is
 * written, so wherever the run is stopped, the folder holds no mixture of old and new.
 */
final class LabelJob {
    private static final String CLASSES = "classes.json";
    private static final String EXPORTS = "saccade-exports";
    /** Datumaro and CVAT find a COCO data set by this name. */
    private static final String COCO = EXPORTS + "/coco/annotations/instances_default.json";

    /** They need this folder even if it is empty. */
    private static final String COCO_IMAGES = EXPORTS + "/coco/images";

    private static final String CVAT = EXPORTS + "/cvat-segmentation-mask.zip";
    private static final List<String> FILES_BESIDES_MASKS = List.of(CLASSES, COCO, CVAT);

    private final PhotographTree tree;
    private final PhotographSegmenter segmenter;
    private final String model;
    private final ClassList classes;
    private final Workers workers;
    private final Report report;
    /** From each photograph's name to its mask's. */
    private final SortedMap<String, String> maskNames;
    /** The masks that are up to date, by their photograph's name. */
    private final SortedMap<String, OutputFile> masks = new TreeMap<>();

    /** {@code model} is a digest of all that a mask depends on, besides its photograph. */
    LabelJob(PhotographTree tree, PhotographSegmenter segmenter, String model, Workers workers, Report report) {
        this.tree = tree;
        this.segmenter = segmenter;
        this.model = model;
        this.workers = workers;
        this.report = report;
        ModelInfo info = segmenter.model();
        classes = new ClassList(info.id(), info.classes(), info.colours());
        maskNames = MaskNames.assign(tree.photographs());
    }

    void run(Path out) throws IOException, InterruptedException {
        refuseFolderOfOtherMasks(out);
        try (OutputFolder folder = OutputFolder.open(out)) {
            EarlierMasks earlier = EarlierMasks.check(folder, tree, maskNames, model, workers);
            refuseOtherPhotographs(out, folder, earlier);
            refuseEditedFiles(folder);
            keepOrphans(out, earlier.orphaned());
            earlier.current().forEach(mask -> masks.put(mask.origin().photograph(), mask));

            removeOutdated(folder, earlier);
            if (!folder.exists(CLASSES)) {
                folder.write(CLASSES, classesOrigin(), stream -> stream.write(Json.write(classes)));
            }
            segmentTheRest(folder, earlier.edited());
            export(folder);

            reportLongNames();
            int kept = earlier.current().size();
            report.summary(out, masks.size() - kept, kept);
        }
    }

    /** New masks must not be mixed with files of the same names from elsewhere, such as the ground truth. */
    private void refuseFolderOfOtherMasks(Path out) {
        if (!OutputFolder.isOutputFolder(out)) {
            Stream.concat(FILES_BESIDES_MASKS.stream(), maskNames.values().stream())
                    .map(out::resolve)
                    .filter(file -> Files.exists(file, NOFOLLOW_LINKS))
                    .findFirst()
                    .ifPresent(file -> {
                        throw new IllegalArgumentException(file + " exists, and `saccade label` has no record of"
                                + " writing it; give another folder as --out");
                    });
        }
    }

    /** Going on would remove another folder's masks. The same photographs in a new place are no reason to refuse. */
    private void refuseOtherPhotographs(Path out, OutputFolder folder, EarlierMasks earlier) {
        String present = tree.realRoot().toString();
        String last = folder.journal().folder().orElse(present);
        if (!last.equals(present) && !earlier.mostPhotographsFound()) {
            throw new IllegalArgumentException(
                    out + " holds the masks of other photographs, from " + last + "; give another folder as --out");
        }
    }

    /** They stay, since their photographs may only have been moved on. Another model's would not fit the class list. */
    private void keepOrphans(Path out, List<OutputFile> orphans) {
        if (orphans.stream().anyMatch(mask -> !mask.origin().model().equals(model))) {
            throw new IllegalArgumentException(
                    out + " holds another model's masks of photographs that are gone, such as "
                            + orphans.get(0).name() + "; remove those, or give another folder as --out");
        } else if (!orphans.isEmpty()) {
            report.note("Keeping " + Report.count(orphans.size(), "earlier mask")
                    + " whose photograph is gone, such as " + orphans.get(0).name() + "; the exports leave them out");
        }
    }

    private static void refuseEditedFiles(OutputFolder folder) throws IOException {
        for (String name : FILES_BESIDES_MASKS) {
            Optional<OutputFile> written = folder.journal().find(name);
            if (written.isPresent() ? folder.conditionOf(written.get()) == Condition.EDITED : folder.exists(name)) {
                throw new IllegalArgumentException(notOurs(folder.fileOf(name)));
            }
        }
    }

    private static String notOurs(Path file) {
        return file + " was edited, or written by another program; move it away to have it made again";
    }

    private void removeOutdated(OutputFolder folder, EarlierMasks earlier) throws IOException {
        Journal journal = folder.journal();
        boolean complete = masks.size() == maskNames.size();
        Origin exportOrigin = exportOrigin();
        for (String name : List.of(COCO, CVAT)) {
            Optional<OutputFile> export = journal.find(name);
            if (export.isPresent() && !(complete && export.get().origin().equals(exportOrigin))) {
                folder.remove(export.get());
            }
        }
        if (!earlier.outdated().isEmpty()) {
            report.note("Removing " + Report.count(earlier.outdated().size(), "earlier mask")
                    + " whose photograph, name, model or --detail has changed");
        }
        for (OutputFile mask : earlier.outdated()) {
            folder.remove(mask);
        }
        for (OutputFile mask : earlier.lost()) {
            folder.remove(mask);
        }
        Optional<OutputFile> classList = journal.find(CLASSES);
        if (classList.isPresent() && !classList.get().origin().equals(classesOrigin())) {
            folder.remove(classList.get());
        }
        earlier.current().forEach(journal::put);
        journal.rewrite(tree.realRoot());
    }

    private void segmentTheRest(OutputFolder folder, List<OutputFile> edited) throws IOException, InterruptedException {
        // An edited mask has another name than a new one would, if a photograph of the same stem has come or gone.
        Map<String, String> editedNames = new HashMap<>();
        edited.forEach(mask -> editedNames.put(mask.origin().photograph(), mask.name()));
        List<String> photographs = new ArrayList<>();
        maskNames.forEach((photograph, mask) -> {
            if (masks.containsKey(photograph)) {
                return;
            }
            String name = editedNames.getOrDefault(photograph, mask);
            if (folder.exists(name)) {
                report.failure(tree.fileOf(photograph), notOurs(folder.fileOf(name)));
            } else {
                photographs.add(photograph);
            }
        });
        workers.forEach(
                "Segmenting",
                photographs,
                photograph -> segmenter.segment(tree.fileOf(photograph)),
                (photograph, result) -> store(folder, photograph, result));
    }

    private void store(OutputFolder folder, String photograph, PhotographSegmenter.Result result) throws IOException {
        if (result instanceof PhotographSegmenter.Failure failure) {
            report.failure(tree.fileOf(photograph), failure.reason());
        } else if (result instanceof PhotographSegmenter.Mask mask) {
            Origin origin = new Origin(model, mask.photographDigest(), photograph, mask.photographStamp());
            try {
                String name = Objects.requireNonNull(maskNames.get(photograph));
                masks.put(photograph, folder.writeMask(name, origin, mask.png()));
                if (mask.firstOfSeveral()) {
                    report.note(tree.fileOf(photograph) + " has several frames or pages, and its mask is that of the"
                            + " first; `saccade run` on the file gives a mask for each");
                }
            } catch (OutputFolder.PlacementException e) {
                report.failure(tree.fileOf(photograph), String.valueOf(e.getMessage()));
            }
        }
    }

    private void export(OutputFolder folder) throws IOException, InterruptedException {
        List<OutputFile> exported = List.copyOf(masks.values());
        Origin origin = exportOrigin();
        Files.createDirectories(folder.fileOf(COCO_IMAGES));
        if (!folder.exists(COCO)) {
            folder.write(COCO, origin, out -> CocoExport.write(out, classes, exported, folder, workers));
        }
        if (!folder.exists(CVAT)) {
            folder.write(CVAT, origin, out -> CvatExport.write(out, classes, exported, folder, workers, report));
        }
    }

    private Origin classesOrigin() {
        return new Origin(model, "");
    }

    private Origin exportOrigin() {
        List<String> lines = masks.values().stream()
                .flatMap(mask -> Stream.of(mask.origin().photograph(), mask.name(), mask.digest()))
                .toList();
        return new Origin(model, Digest.ofLines(lines));
    }

    private void reportLongNames() {
        List<Map.Entry<String, String>> renamed = maskNames.entrySet().stream()
                .filter(names -> !names.getValue().equals(MaskNames.shortName(names.getKey())))
                .toList();
        if (!renamed.isEmpty()) {
            report.note(
                    "To keep their names apart, the masks of " + Report.count(renamed.size(), "photograph")
                            + " include the extension: " + renamed.get(0).getKey() + " has "
                            + renamed.get(0).getValue()
                            + ". Datumaro and CVAT know an image by its name without the extension, so rename these to use the exports there");
        }
    }
}
