package dev.saccade.media.heif;

import static dev.saccade.media.heif.HeifItems.unsigned;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.heif.HeifItems.Box;
import dev.saccade.media.heif.HeifItems.Item;
import dev.saccade.media.video.Orientation;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamFormat;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;

/**
 * Decodes the primary image of a HEIC or AVIF file as a viewer shows it: its tiles joined, then cropped, turned and
 * mirrored. Those steps are properties of the image; the format gives EXIF's orientation no say.
 */
public final class HeifDecoder {
    /** Real files have a grid of coded tiles, and at most one more step. A file may also make an image of itself. */
    private static final int MAX_NESTING = 4;
    /** Tiles reach past the image's edge, so together they have more pixels than it has. */
    private static final long MAX_DECODED_PIXELS = 2L * ImageHeader.MAX_PIXELS;
    /** A tile counts for at least this much, since each takes a decoder. */
    private static final int MIN_TILE_PIXELS = 64 * 64;

    private final HeifItems items;
    private final PictureScaler scaler;
    private long decodedPixels;

    private HeifDecoder(HeifItems items, PictureScaler scaler) {
        this.items = items;
        this.scaler = scaler;
    }

    /**
     * Overwrites {@code into} with BGR pixels.
     *
     * @throws BadImageException if the file is damaged, too large a picture or of a kind that cannot be read
     */
    public static void decode(byte[] file, Mat into) {
        try (PictureScaler scaler = new PictureScaler()) {
            HeifItems items = new HeifItems(file);
            new HeifDecoder(items, scaler).render(items.primary(), List.of(), into);
        } catch (BufferUnderflowException
                | BufferOverflowException
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | ArithmeticException e) {
            throw damaged();
        }
    }

    /** {@code parents} are the images that this one is a part of, from the primary one inwards. */
    private void render(Item item, List<Item> parents, Mat into) {
        require(parents.size() < MAX_NESTING);
        List<Item> path = Stream.concat(parents.stream(), Stream.of(item)).toList();
        switch (item.type) {
            case "grid" -> joinTiles(item, path, into);
            // The first input of a tone-mapped image is the one for ordinary screens, and the second its gain map.
            case "iden", "tmap" -> render(item.inputs.get(0), path, into);
            case "hvc1" -> decodeCoded(item, AV_CODEC_ID_HEVC, "hvcC", path, into);
            case "av01" -> decodeCoded(item, AV_CODEC_ID_AV1, "av1C", path, into);
            default ->
                throw new BadImageException("the HEIF image is of the type '" + item.type
                        + "'; only H.265 and AV1 pictures and grids of them can be read");
        }
        item.properties.forEach(property -> transform(property, into));
    }

    /** A grid's data is a version, flags, its rows and columns less one, and the size to which it is cut. */
    private void joinTiles(Item grid, List<Item> path, Mat into) {
        ByteBuffer data = ByteBuffer.wrap(items.data(grid));
        int sizeBytes = (data.getShort() & 1) == 0 ? 2 : 4;
        int rows = (int) unsigned(data, 1) + 1;
        int columns = (int) unsigned(data, 1) + 1;
        long width = unsigned(data, sizeBytes);
        long height = unsigned(data, sizeBytes);
        ImageHeader.requireWithinLimits(width, height);
        into.create((int) height, (int) width, opencv_core.CV_8UC3);
        try (Mat tile = new Mat()) {
            int tileWidth = 0;
            int tileHeight = 0;
            for (int i = 0; i < rows * columns; i++) {
                render(grid.inputs.get(i), path, tile);
                if (i == 0) {
                    tileWidth = tile.cols();
                    tileHeight = tile.rows();
                }
                require(tile.cols() == tileWidth && tile.rows() == tileHeight);
                require((long) tileWidth * columns >= width && (long) tileHeight * rows >= height);
                paste(tile, i % columns * tileWidth, i / columns * tileHeight, into);
            }
        }
    }

    private static void paste(Mat tile, int x, int y, Mat into) {
        int width = Math.min(tile.cols(), into.cols() - x);
        int height = Math.min(tile.rows(), into.rows() - y);
        if (width > 0 && height > 0) {
            try (Mat from = part(tile, 0, 0, width, height);
                    Mat to = part(into, x, y, width, height)) {
                from.copyTo(to);
            }
        }
    }

    private void decodeCoded(Item item, int codec, String configuration, List<Item> path, Mat into) {
        ByteBuffer size = item.property("ispe").orElseThrow(HeifDecoder::damaged);
        ImageHeader.requireWithinLimits(size.getInt(4), size.getInt(8));
        ByteBuffer header = item.property(configuration).orElseThrow(HeifDecoder::damaged);
        byte[] data = items.data(item);
        AVCodecContext decoder = avcodec_alloc_context3(avcodec_find_decoder(codec));
        AVPacket packet = av_packet_alloc();
        AVFrame frame = av_frame_alloc();
        try {
            BytePointer extradata = new BytePointer(av_mallocz(header.limit() + AV_INPUT_BUFFER_PADDING_SIZE));
            extradata.capacity(header.limit()).asByteBuffer().put(header);
            decoder.extradata(extradata)
                    .extradata_size(header.limit())
                    .max_pixels(ImageHeader.MAX_PIXELS)
                    .err_recognition(AV_EF_EXPLODE)
                    .log_level_offset(AV_LOG_TRACE);
            require(avcodec_open2(decoder, null, (PointerPointer<?>) null) >= 0
                    && av_new_packet(packet, data.length) >= 0);
            packet.data().put(data);
            require(avcodec_send_packet(decoder, packet) >= 0
                    && avcodec_send_packet(decoder, null) >= 0
                    && avcodec_receive_frame(decoder, frame) >= 0);
            decodedPixels += Math.max(MIN_TILE_PIXELS, (long) frame.width() * frame.height());
            require(decodedPixels <= MAX_DECODED_PIXELS);
            setColour(frame, path);
            try (Picture picture = Picture.of(frame, StreamFormat.NONE)) {
                scaler.toBgr(picture, frame.width(), frame.height(), into);
            }
            crop(into, 0, 0, size.getInt(4), size.getInt(8));
        } finally {
            av_frame_free(frame);
            av_packet_free(packet);
            avcodec_free_context(decoder);
        }
    }

    /** The file's word on colours overrules the coded picture's. A photograph with neither has JPEG's matrix. */
    private static void setColour(AVFrame frame, List<Item> path) {
        Optional<ByteBuffer> stated = path.stream()
                .flatMap(item -> item.properties.stream())
                .filter(box -> box.type().equals("colr")
                        && HeifItems.fourCharacters(box.body()).equals("nclx"))
                .map(Box::body)
                .reduce((outer, inner) -> inner);
        stated.ifPresent(box -> frame.color_primaries(box.getChar(4))
                .color_trc(box.getChar(6))
                .colorspace(box.getChar(8) == AVCOL_SPC_UNSPECIFIED ? frame.colorspace() : box.getChar(8))
                .color_range(box.get(10) < 0 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG));
        if (frame.colorspace() == AVCOL_SPC_UNSPECIFIED) {
            frame.colorspace(AVCOL_SPC_BT470BG);
        }
        // FFmpeg's "yuvj" formats stand for the full range whatever the frame says, and make its scaler log a warning.
        frame.format(
                av_get_pix_fmt(av_get_pix_fmt_name(frame.format()).getString().replace("yuvj", "yuv")));
    }

    private static void transform(Box property, Mat image) {
        ByteBuffer body = property.body();
        switch (property.type()) {
            case "clap" -> {
                // The size, and then how far its centre is from the image's.
                int width = (int) Math.round(fraction(body));
                int height = (int) Math.round(fraction(body));
                int x = (int) (fraction(body) + (image.cols() - width) / 2.0);
                int y = (int) (fraction(body) + (image.rows() - height) / 2.0);
                crop(image, x, y, width, height);
            }
            // Quarter turns anticlockwise.
            case "irot" -> new Orientation(90 * (-body.get() & 3), false).apply(image);
            // 0 swaps top and bottom, and 1 left and right.
            case "imir" -> new Orientation((body.get() & 1) == 0 ? 180 : 0, true).apply(image);
            default -> {}
        }
    }

    private static double fraction(ByteBuffer in) {
        return (double) in.getInt() / in.getInt();
    }

    private static void crop(Mat image, int x, int y, int width, int height) {
        if (width != image.cols() || height != image.rows()) {
            try (Mat part = part(image, x, y, width, height);
                    Mat copy = part.clone()) {
                image.put(copy);
            }
        }
    }

    private static Mat part(Mat image, int x, int y, int width, int height) {
        require(x >= 0 && y >= 0 && width > 0 && height > 0 && width <= image.cols() - x && height <= image.rows() - y);
        try (Rect area = new Rect(x, y, width, height)) {
            return new Mat(image, area);
        }
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw damaged();
        }
    }

    private static BadImageException damaged() {
        return new BadImageException("the HEIC or AVIF image is damaged or cut short");
    }
}
