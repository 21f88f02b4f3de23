package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds HEIC and AVIF files of any structure, from MP4 files of one frame. */
public final class HeifWriter {
    private final List<Object> entries = new ArrayList<>();
    private final List<Object> locations = new ArrayList<>();
    private final List<Object> properties = new ArrayList<>();
    private final List<Object> associations = new ArrayList<>();
    private final List<Object> references = new ArrayList<>();
    private final ByteArrayOutputStream data = new ByteArrayOutputStream();
    private String brand = "heic";

    /** Adds an MP4 file's picture, and returns its id. */
    public short picture(byte[] mp4, int width, int height, byte[]... more) {
        boolean av1 = new String(mp4, ISO_8859_1).contains("av1C");
        brand = av1 ? "avif" : "heic";
        String configuration = av1 ? "av1C" : "hvcC";
        List<byte[]> own =
                new ArrayList<>(List.of(box(configuration, bodyOf(mp4, configuration)), box("ispe", 0, width, height)));
        own.addAll(List.of(more));
        return item(av1 ? "av01" : "hvc1", bodyOf(mp4, "mdat"), own);
    }

    public short grid(List<Short> tiles, int columns, int width, int height, byte[]... more) {
        List<byte[]> own = new ArrayList<>(List.of(box("ispe", 0, width, height)));
        own.addAll(List.of(more));
        byte rows = (byte) (tiles.size() / columns - 1);
        short id = item("grid", bytes((short) 0, rows, (byte) (columns - 1), (short) width, (short) height), own);
        refer("dimg", id, tiles);
        return id;
    }

    public void refer(String type, short from, List<Short> to) {
        references.add(box(type, from, (short) to.size(), to));
    }

    private short item(String type, byte[] content, List<byte[]> own) {
        short id = (short) (entries.size() + 1);
        entries.add(box("infe", 2 << 24, id, (short) 0, type, (byte) 0));
        // One extent, in the box "idat".
        locations.add(bytes(id, (short) 1, (short) 0, (short) 1, data.size(), content.length));
        data.writeBytes(content);
        List<Byte> indices = new ArrayList<>();
        for (byte[] property : own) {
            properties.add(property);
            indices.add((byte) (0x80 | properties.size()));
        }
        associations.add(bytes(id, (byte) indices.size(), indices));
        return id;
    }

    public byte[] toFile(short primary) {
        return bytes(
                box("ftyp", brand, 0, "mif1", brand),
                box(
                        "meta",
                        0,
                        box("hdlr", 0, 0, "pict", new byte[13]),
                        box("pitm", 0, primary),
                        box("iloc", 1 << 24, (short) 0x4400, (short) entries.size(), locations),
                        box("iinf", 0, (short) entries.size(), entries),
                        box("iref", 0, references),
                        box("iprp", box("ipco", properties), box("ipma", 0, entries.size(), associations)),
                        box("idat", data.toByteArray())));
    }

    public static byte[] box(String type, Object... parts) {
        byte[] body = bytes(parts);
        return bytes(body.length + 8, type, body);
    }

    private static byte[] bodyOf(byte[] mp4, String type) {
        int at = new String(mp4, ISO_8859_1).indexOf(type) - 4;
        return Arrays.copyOfRange(mp4, at + 8, at + ByteBuffer.wrap(mp4).getInt(at));
    }

    private static byte[] bytes(Object... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Object part : parts) {
            if (part instanceof Byte number) {
                out.write(number);
            } else if (part instanceof Short number) {
                out.writeBytes(ByteBuffer.allocate(2).putShort(number).array());
            } else if (part instanceof Integer number) {
                out.writeBytes(ByteBuffer.allocate(4).putInt(number).array());
            } else if (part instanceof List<?> list) {
                out.writeBytes(bytes(list.toArray()));
            } else {
                out.writeBytes(part instanceof String text ? text.getBytes(ISO_8859_1) : (byte[]) part);
            }
        }
        return out.toByteArray();
    }
}
