package dev.saccade.media.heif;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saccade.media.BadImageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The items of a HEIF file (ISO/IEC 23008-12), of which HEIC and AVIF are kinds: coded pictures, grids of them,
 * thumbnails, depth maps and metadata. FFmpeg's demuxer lists them too, but leaves out a grid's cropping and colours.
 * A file that breaks off makes a buffer throw one of its unchecked exceptions.
 */
final class HeifItems {
    private final ByteBuffer file;
    private final List<Box> meta;
    private final Map<Long, Item> items = new HashMap<>();

    /** A box of the ISO base media file format. Each call of {@link #body} reads from its start. */
    record Box(String type, ByteBuffer body) {
        @Override
        public ByteBuffer body() {
            return body.duplicate();
        }
    }

    static final class Item {
        String type = "";
        /** In the order in which they apply. */
        final List<Box> properties = new ArrayList<>();
        /** The items that it is made of. */
        final List<Item> inputs = new ArrayList<>();

        private final List<Extent> extents = new ArrayList<>();

        Optional<ByteBuffer> property(String type) {
            return find(properties, type);
        }
    }

    /** A part of an item's data, in the file or in its box "idat". A length of 0 reaches to the end. */
    private record Extent(boolean inIdat, long offset, long length) {}

    HeifItems(byte[] bytes) {
        file = ByteBuffer.wrap(bytes);
        meta = boxes(require(boxes(file.duplicate()), "meta").position(4));
        readTypes(require(meta, "iinf"));
        readLocations(require(meta, "iloc"));
        readProperties(boxes(require(meta, "iprp")));
        find(meta, "iref").ifPresent(this::readInputs);
    }

    /** The picture that a viewer shows. */
    Item primary() {
        ByteBuffer box = require(meta, "pitm");
        return item(box, version(box) > 0);
    }

    byte[] data(Item item) {
        List<ByteBuffer> parts = new ArrayList<>();
        long total = 0;
        for (Extent extent : item.extents) {
            ByteBuffer source = extent.inIdat() ? require(meta, "idat") : file;
            long length = extent.length() == 0 ? source.limit() - extent.offset() : extent.length();
            parts.add(source.slice(Math.toIntExact(extent.offset()), Math.toIntExact(length)));
            total += length;
        }
        ByteBuffer data = ByteBuffer.allocate((int) Math.min(total, file.limit()));
        parts.forEach(data::put);
        return data.array();
    }

    private void readTypes(ByteBuffer box) {
        unsigned(box, version(box) > 0 ? 4 : 2); // the number of entries
        for (Box entry : boxes(box)) {
            ByteBuffer body = entry.body();
            Item item = item(body, version(body) > 2);
            body.getShort(); // its protection
            item.type = fourCharacters(body);
        }
    }

    private void readLocations(ByteBuffer box) {
        int version = version(box);
        int sizes = box.getChar();
        for (long count = unsigned(box, version > 1 ? 4 : 2); count > 0; count--) {
            Item item = item(box, version > 1);
            boolean inIdat = version > 0 && (box.getChar() & 15) == 1;
            box.getShort(); // the file that holds the data
            long base = unsigned(box, sizes >> 4 & 15);
            // With no bytes for an offset or a length, there is room for only one extent.
            for (int left = Math.min(box.getChar(), sizes >> 8 == 0 ? 1 : Integer.MAX_VALUE); left > 0; left--) {
                unsigned(box, version > 0 ? sizes & 15 : 0); // the extent's index
                item.extents.add(new Extent(inIdat, base + unsigned(box, sizes >> 12), unsigned(box, sizes >> 8 & 15)));
            }
        }
    }

    private void readProperties(List<Box> boxes) {
        List<Box> properties = boxes(require(boxes, "ipco"));
        for (Box associations : boxes) {
            if (associations.type().equals("ipma")) {
                ByteBuffer box = associations.body();
                boolean wideIndices = (box.getInt(0) & 1) != 0;
                boolean wideIds = version(box) > 0;
                for (long count = unsigned(box, 4); count > 0; count--) {
                    Item item = item(box, wideIds);
                    for (long left = unsigned(box, 1); left > 0; left--) {
                        // The top bit says whether the property is essential. They count from 1, and 0 is none.
                        int index = wideIndices ? box.getChar() & 0x7FFF : box.get() & 0x7F;
                        if (index > 0) {
                            item.properties.add(properties.get(index - 1));
                        }
                    }
                }
            }
        }
    }

    private void readInputs(ByteBuffer box) {
        boolean wideIds = version(box) > 0;
        for (Box reference : boxes(box)) {
            if (reference.type().equals("dimg")) {
                ByteBuffer body = reference.body();
                Item derived = item(body, wideIds);
                for (int left = body.getChar(); left > 0; left--) {
                    derived.inputs.add(item(body, wideIds));
                }
            }
        }
    }

    private Item item(ByteBuffer box, boolean wideId) {
        return items.computeIfAbsent(unsigned(box, wideId ? 4 : 2), id -> new Item());
    }

    /** A box is its size, its type and its body. Size 1 means that a longer size follows, and 0 "up to the end". */
    private static List<Box> boxes(ByteBuffer in) {
        List<Box> boxes = new ArrayList<>();
        while (in.remaining() >= 8) {
            int start = in.position();
            long size = unsigned(in, 4);
            String type = fourCharacters(in);
            size = size == 1 ? in.getLong() : size;
            int end = size < in.position() - start || size > in.limit() - start ? in.limit() : (int) (start + size);
            boxes.add(new Box(type, in.slice(in.position(), end - in.position())));
            in.position(end);
        }
        return boxes;
    }

    private static Optional<ByteBuffer> find(List<Box> boxes, String type) {
        return boxes.stream().filter(box -> box.type().equals(type)).findFirst().map(Box::body);
    }

    private static ByteBuffer require(List<Box> boxes, String type) {
        return find(boxes, type)
                .orElseThrow(() -> new BadImageException(
                        "the HEIC or AVIF file is cut short, or holds no photograph: it has no box '" + type + "'"));
    }

    /** Reads a box's version, and passes over its flags. */
    private static int version(ByteBuffer box) {
        return box.getInt() >>> 24;
    }

    static long unsigned(ByteBuffer in, int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << 8 | (in.get() & 255);
        }
        return value;
    }

    static String fourCharacters(ByteBuffer in) {
        byte[] code = new byte[4];
        in.get(code);
        return new String(code, ISO_8859_1).replaceAll("[^ -~]", "?");
    }
}
