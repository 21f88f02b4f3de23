package dev.saccade.label;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeMap;

/** A file's size and times as text, which changes whenever its content does. */
final class FileStamp {
    private FileStamp() {}

    static String of(Path file) throws IOException {
        // Programs such as cp -p and unzip set the modification time back, but none can set Unix's change time.
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        String attributes = unix ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime,creationTime";
        return new TreeMap<>(Files.readAttributes(file, attributes)).values().toString();
    }
}
