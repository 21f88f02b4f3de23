package dev.saccade.label;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;

import dev.saccade.protocol.Json;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The list of the files that the command has written, as lines of JSON: a {@link Header}, and then an {@link
 * OutputFile} on each line. Of two lines for one file, the later counts. For one thread.
 */
final class Journal {
    private static final int VERSION = 1;

    /** {@code folder} is the real path of the folder of photographs. */
    record Header(int version, String folder) {}

    private final Path file;
    private final Map<String, OutputFile> files = new LinkedHashMap<>();
    private Optional<String> folder = Optional.empty();

    private Journal(Path file) {
        this.file = file;
    }

    /** Reads a journal, which is empty if there is no such file. Call {@link #rewrite} before {@link #append}. */
    static Journal read(Path file) throws IOException {
        Journal journal = new Journal(file);
        if (!Files.exists(file)) {
            return journal;
        }
        // Latin-1 passes the bytes through, even those of a UTF-8 character that a crash has cut in two.
        try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
            Header header = Optional.ofNullable(lines.readLine())
                    .flatMap(line -> parse(line, Header.class))
                    .filter(read -> read.version() == VERSION)
                    .orElseThrow(() -> new IllegalArgumentException(
                            file + " is damaged, or from a later version of Saccade; give another folder as --out"));
            journal.folder = Optional.of(header.folder());
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                // A line that a crash cut short is passed over. Its file was not yet in place.
                parse(line, OutputFile.class).ifPresent(journal::put);
            }
        }
        return journal;
    }

    private static <T> Optional<T> parse(String line, Class<T> type) {
        try {
            return Optional.of(Json.read(line.getBytes(ISO_8859_1), type));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The folder of photographs that the last run was given; empty before the first run. */
    Optional<String> folder() {
        return folder;
    }

    List<OutputFile> files() {
        return List.copyOf(files.values());
    }

    Optional<OutputFile> find(String name) {
        return Optional.ofNullable(files.get(name));
    }

    /** Changes the list in memory, until the next {@link #rewrite}. */
    void put(OutputFile output) {
        files.put(output.name(), output);
    }

    /** Changes the list in memory, until the next {@link #rewrite}. */
    void remove(String name) {
        files.remove(name);
    }

    /** Replaces the journal's file in one step, with one line for each output file. */
    void rewrite(Path photographs) throws IOException {
        Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
        try (FileOutputStream disk = new FileOutputStream(temporary.toFile())) {
            OutputStream out = new BufferedOutputStream(disk);
            out.write(toLine(new Header(VERSION, photographs.toString())));
            for (OutputFile output : files.values()) {
                out.write(toLine(output));
            }
            out.flush();
            disk.getFD().sync();
        }
        Files.move(temporary, file, ATOMIC_MOVE);
    }

    /** Adds a file to the list, on disk too. */
    void append(OutputFile output) throws IOException {
        Files.write(file, toLine(output), APPEND);
        put(output);
    }

    private static byte[] toLine(Object value) {
        byte[] json = Json.write(value);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        return line;
    }
}
