package dev.saccade.label;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.media.ImageHeader;
import dev.saccade.media.MaskPngDecoder;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes masks as a COCO annotation file, with one annotation for each class in each image. A category's id is the
 * class id plus 1, because tools read 0 as "no category". Annotations are written as they are made, and not kept.
 */
final class CocoExport {
    record Category(int id, String name, String supercategory) {}

    record Image(int id, String fileName, int width, int height) {}

    /** {@code size} is the height and then the width. */
    record Rle(List<Integer> size, String counts) {}

    /** {@code iscrowd} is always 0, as in COCO-Stuff: training code skips annotations that have 1. */
    record Annotation(
            long id, int imageId, int categoryId, Rle segmentation, int area, List<Integer> bbox, int iscrowd) {}

    private record EncodedMask(int width, int height, List<CocoRle> classes) {}

    private final OutputStream out;
    private final List<Image> images = new ArrayList<>();
    private final MemoryLimit maskMemory = new MemoryLimit(Runtime.getRuntime().maxMemory() / 4);
    private long annotations;

    private CocoExport(OutputStream out) {
        this.out = out;
    }

    static void write(OutputStream out, ClassList classes, List<OutputFile> masks, OutputFolder folder, Workers workers)
            throws IOException, InterruptedException {
        CocoExport export = new CocoExport(out);
        export.writeText("{\"info\":");
        out.write(Json.write(Map.of("description", "Labelled by Saccade with the model " + classes.model())));
        export.writeText(",\n\"licenses\":[],\n\"categories\":");
        out.write(Json.write(IntStream.range(0, classes.names().size())
                .mapToObj(id -> new Category(id + 1, classes.names().get(id), ""))
                .toList()));
        export.writeText(",\n\"annotations\":[");
        workers.forEach("Exporting for COCO", masks, mask -> export.encode(folder.fileOf(mask.name())), export::add);
        export.writeText("],\n\"images\":");
        out.write(Json.write(export.images));
        export.writeText("}\n");
    }

    private EncodedMask encode(Path file) throws IOException, InterruptedException {
        byte[] png = Files.readAllBytes(file);
        ImageHeader header = ImageHeader.read(png);
        int width = header.width();
        int height = header.height();
        return maskMemory.holding((long) width * height, () -> {
            byte[] mask = new MaskPngDecoder().decode(png, width, height);
            return new EncodedMask(width, height, CocoRle.ofEachClass(mask, width, height));
        });
    }

    private void add(OutputFile mask, EncodedMask encoded) throws IOException {
        Image image = new Image(images.size() + 1, mask.origin().photograph(), encoded.width(), encoded.height());
        images.add(image);
        for (CocoRle rle : encoded.classes()) {
            writeText(annotations++ == 0 ? "\n" : ",\n");
            out.write(Json.write(new Annotation(
                    annotations,
                    image.id(),
                    rle.classId() + 1,
                    new Rle(List.of(image.height(), image.width()), rle.counts()),
                    rle.area(),
                    rle.boundingBox(),
                    /* iscrowd= */ 0)));
        }
    }

    private void writeText(String json) throws IOException {
        out.write(json.getBytes(UTF_8));
    }
}
