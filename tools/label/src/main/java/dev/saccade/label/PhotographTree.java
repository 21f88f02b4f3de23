package dev.saccade.label;

import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.media.ImageContent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The photographs in a folder and its sub-folders. A photograph's name is its path from that folder, with {@code /}
 * between the parts. Hidden files and folders are left out, and so are folders of masks that this command has made.
 * Links are followed, but each folder is searched only once.
 */
final class PhotographTree {
    private static final int MAX_EXTENSIONS_SHOWN = 8;

    private final Path root;
    private final Path realRoot;
    private final Report report;
    private final List<String> photographs = new ArrayList<>();
    private final Map<String, Integer> otherFilesByExtension = new TreeMap<>();

    private PhotographTree(Path root, Report report) throws IOException {
        this.root = root;
        this.report = report;
        realRoot = root.toRealPath();
    }

    /**
     * Searches a folder, and reports what it cannot read.
     *
     * @throws IllegalArgumentException if there are no photographs, or {@code out} is a folder that has some of them
     */
    static PhotographTree search(Path folder, Path out, Report report) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(
                    Files.exists(folder)
                            ? folder + " is a file; give the folder that holds the photographs"
                            : "there is no folder at " + folder);
        }
        if (Files.exists(out) && Files.isSameFile(folder, out)) {
            throw new IllegalArgumentException("--out is the folder of the photographs, where masks would pass for"
                    + " photographs; give another, such as " + folder.resolve("masks"));
        }
        PhotographTree tree = new PhotographTree(folder, report);
        tree.walk(out);
        tree.photographs.sort(null);
        tree.reportOtherFiles();
        if (tree.photographs.isEmpty()) {
            throw new IllegalArgumentException(
                    "there are no " + ImageContent.FORMATS + " files in " + folder + " or its sub-folders");
        }
        if (Files.isDirectory(out)) {
            tree.refuseMasksAmongPhotographs(out);
        }
        return tree;
    }

    /** The photographs' names, sorted. */
    List<String> photographs() {
        return photographs;
    }

    Path fileOf(String photograph) {
        return root.resolve(photograph);
    }

    /** The folder that was searched, without links. */
    Path realRoot() {
        return realRoot;
    }

    private void walk(Path out) {
        Set<Path> searched = new HashSet<>();
        Deque<Path> folders = new ArrayDeque<>(List.of(root));
        while (!folders.isEmpty()) {
            Path folder = folders.removeFirst();
            try {
                Path real = folder.toRealPath();
                if (!searched.add(real) || (!folder.equals(root) && realRoot.startsWith(real))) {
                    continue;
                }
                if (!folder.equals(root) && OutputFolder.isOutputFolder(real)) {
                    if (!Files.exists(out) || !Files.isSameFile(real, out)) {
                        report.note("Left out " + folder + ", which holds masks that `saccade label` wrote");
                    }
                } else {
                    try (Stream<Path> entries = Files.list(folder)) {
                        entries.sorted().forEachOrdered(entry -> visit(entry, folders));
                    } catch (UncheckedIOException e) {
                        throw e.getCause();
                    }
                }
            } catch (IOException e) {
                report.failure(folder, "cannot list this folder: " + Report.reasonOf(e));
            }
        }
    }

    private void visit(Path entry, Deque<Path> folders) {
        String name = String.valueOf(entry.getFileName());
        if (name.startsWith(".")) {
            return;
        }
        if (Files.isDirectory(entry)) {
            // Links wait until last, so that a folder's masks go under its own name and not under a link's.
            if (Files.isSymbolicLink(entry)) {
                folders.addLast(entry);
            } else {
                folders.addFirst(entry);
            }
        } else if (ImageFiles.hasImageName(entry)) {
            if (survivesAsText(root.relativize(entry))) {
                photographs.add(nameOf(entry));
            } else {
                report.failure(entry, "its path is not valid in this locale's encoding, usually UTF-8; rename it");
            }
        } else if (!Files.exists(entry)) {
            report.note("Left out " + entry + ", which leads nowhere or may not be read");
        } else {
            int dot = name.lastIndexOf('.');
            String extension =
                    dot < 0 ? "without extension" : name.substring(dot).toLowerCase(Locale.ROOT);
            otherFilesByExtension.merge(extension, 1, Integer::sum);
        }
    }

    /** On Linux a name may be any bytes, but the exports can hold only text. */
    private static boolean survivesAsText(Path path) {
        try {
            return path.equals(Path.of(path.toString()));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private String nameOf(Path file) {
        return root.relativize(file).toString().replace(file.getFileSystem().getSeparator(), "/");
    }

    /** Photographs in a format such as DNG must not go missing without a word. */
    private void reportOtherFiles() {
        if (!otherFilesByExtension.isEmpty()) {
            report.note("Left out files of other formats: "
                    + otherFilesByExtension.entrySet().stream()
                            .sorted(Map.Entry.<String, Integer>comparingByValue()
                                    .reversed())
                            .limit(MAX_EXTENSIONS_SHOWN)
                            .map(kind -> kind.getValue() + " " + kind.getKey())
                            .collect(Collectors.joining(", "))
                    + (otherFilesByExtension.size() > MAX_EXTENSIONS_SHOWN ? ", and more" : ""));
        }
    }

    private void refuseMasksAmongPhotographs(Path out) throws IOException {
        Path realOut = out.toRealPath();
        boolean outIsAbove = realRoot.startsWith(realOut);
        for (String photograph : photographs) {
            // Later runs do not search the output folder, so they would miss a photograph in it.
            if (!outIsAbove && realRoot.resolve(photograph).startsWith(realOut)) {
                throw new IllegalArgumentException("--out is a sub-folder that holds photographs, such as "
                        + fileOf(photograph) + "; give another");
            }
            if (outIsAbove && realOut.resolve(photograph).startsWith(realRoot)) {
                throw new IllegalArgumentException("the mask of " + fileOf(photograph)
                        + " would lie among the photographs; give another folder as --out");
            }
        }
    }
}
