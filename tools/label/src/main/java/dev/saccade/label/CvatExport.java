package dev.saccade.label;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.ClassList;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.text.Normalizer;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes masks as the zip file that CVAT calls "Segmentation mask 1.1", a subset of Pascal VOC. Its masks are PNG files
 * with a palette, so a reader gets the right class both from a pixel's colour and from its index.
 */
final class CvatExport {
    /** Readers strip the white space around each line of the list of images, and take # to start a comment. */
    private static final Pattern UNLISTABLE_NAME = Pattern.compile("(?U)^[#\\s]|\\s\\z|[\\r\\n]");

    /** A part of a path that is a drive, or is empty but for dots and spaces, which Windows strips from its end. */
    private static final Pattern ESCAPING_PART = Pattern.compile("(^|/)([A-Za-z]:|[. ]*(/|\\z))");
    /** The backslash, the yen and won signs that take its place in Japan and Korea, and mathematical slashes. */
    private static final String LIKE_A_SLASH = "[\\\\¥₩⁄∕∖]";

    /** With a fixed time, the same masks give the same file. */
    private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    /*
     * A PNG file starts:
     * offset   0           8        12       16      20       24      25            29         33
     *          signature   length   "IHDR"   width   height   depth   colour type   checksum   the next chunk
     */
    private static final int SIGNATURE_BYTES = 8;
    private static final int HEADER_DATA_OFFSET = 16;
    private static final int COLOUR_TYPE_OFFSET = 25;
    private static final int HEADER_CHECKSUM_OFFSET = 29;
    private static final int NEXT_CHUNK_OFFSET = 33;
    /** A chunk's length, type and checksum. */
    private static final int CHUNK_FRAME_BYTES = 12;

    private static final byte INDEXED_COLOUR = 3;

    private CvatExport() {}

    static void write(
            OutputStream out,
            ClassList classes,
            List<OutputFile> masks,
            OutputFolder folder,
            Workers workers,
            Report report)
            throws IOException, InterruptedException {
        List<OutputFile> listed = new ArrayList<>();
        StringBuilder imageList = new StringBuilder();
        for (OutputFile mask : masks) {
            String name = mask.name().substring(0, mask.name().length() - MaskNames.EXTENSION.length());
            if (UNLISTABLE_NAME.matcher(name).find()) {
                report.note("The CVAT export leaves out " + mask.origin().photograph()
                        + ": a name there cannot start with #, start or end with a space, or hold a line break");
            } else if (mayEscape(name)) {
                report.note("The CVAT export leaves out " + mask.origin().photograph()
                        + ": on Windows its name is a path that could lead out of the folder; rename it");
            } else {
                listed.add(mask);
                imageList.append(name).append('\n');
            }
        }
        byte[] palette = palette(classes.colours());
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            // The masks are compressed already.
            zip.setLevel(Deflater.NO_COMPRESSION);
            add(zip, "labelmap.txt", labelMap(classes.names(), palette).getBytes(UTF_8));
            add(zip, "ImageSets/Segmentation/default.txt", imageList.toString().getBytes(UTF_8));
            workers.forEach(
                    "Exporting for CVAT",
                    listed,
                    mask -> withPalette(Files.readAllBytes(folder.fileOf(mask.name())), palette),
                    (mask, png) -> add(zip, "SegmentationClass/" + mask.name(), png));
        }
    }

    /** Whether some system could take a name for a path outside the folder in which the zip is unpacked. */
    static boolean mayEscape(String name) {
        // Windows may turn characters such as the full-width dot and slash into the plain ones.
        return name.contains("\\")
                || ESCAPING_PART
                        .matcher(
                                Normalizer.normalize(name, Normalizer.Form.NFKC).replaceAll(LIKE_A_SLASH, "/"))
                        .find();
    }

    /** Red, green and blue for each class. A colour identifies its class, so a repeated one is changed slightly. */
    static byte[] palette(List<String> colours) {
        ByteBuffer palette = ByteBuffer.allocate(3 * colours.size());
        Set<Integer> used = new HashSet<>();
        for (String colour : colours) {
            int wanted = Integer.parseInt(colour.substring(1), 16);
            int rgb = wanted;
            // There are at most 255 classes, so some value of blue is free.
            for (int change = 1; !used.add(rgb); change++) {
                rgb = wanted ^ change;
            }
            palette.put((byte) (rgb >> 16)).put((byte) (rgb >> 8)).put((byte) rgb);
        }
        return palette.array();
    }

    /** A line is {@code name:r,g,b:parts:actions}, with no way to escape a character, and names must differ. */
    static String labelMap(List<String> names, byte[] palette) {
        StringBuilder text = new StringBuilder("# label:color_rgb:parts:actions\n");
        Set<String> used = new HashSet<>();
        for (int id = 0; id < names.size(); id++) {
            String name = names.get(id).strip().replaceAll("^#|[:\\r\\n]", "_");
            while (name.isEmpty() || !used.add(name)) {
                name += "_" + id;
            }
            text.append(name + ":" + (palette[3 * id] & 255) + "," + (palette[3 * id + 1] & 255) + ","
                    + (palette[3 * id + 2] & 255) + "::\n");
        }
        return text.toString();
    }

    /** An 8-bit grey PNG file and an indexed one store their pixels alike, so the compressed pixels are only copied. */
    private static byte[] withPalette(byte[] grey, byte[] palette) {
        byte[] header = Arrays.copyOfRange(grey, HEADER_DATA_OFFSET, HEADER_CHECKSUM_OFFSET);
        header[COLOUR_TYPE_OFFSET - HEADER_DATA_OFFSET] = INDEXED_COLOUR;
        ByteBuffer indexed = ByteBuffer.allocate(grey.length + CHUNK_FRAME_BYTES + palette.length);
        indexed.put(grey, 0, SIGNATURE_BYTES);
        putChunk(indexed, "IHDR", header);
        putChunk(indexed, "PLTE", palette);
        return indexed.put(grey, NEXT_CHUNK_OFFSET, grey.length - NEXT_CHUNK_OFFSET)
                .array();
    }

    private static void putChunk(ByteBuffer file, String type, byte[] data) {
        byte[] typeBytes = type.getBytes(US_ASCII);
        CRC32 checksum = new CRC32();
        checksum.update(typeBytes);
        checksum.update(data);
        file.putInt(data.length).put(typeBytes).put(data).putInt((int) checksum.getValue());
    }

    private static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(ENTRY_TIME);
        zip.putNextEntry(entry);
        zip.write(content);
        zip.closeEntry();
    }
}
