package dev.saccade.engine.internal.codec;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.MaskPngDecoder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A grey image that is given as a PNG file or as pixels, and makes the other form once, when first asked. Thread-safe.
 */
public final class OutputImage {
    private final Size size;
    private final Supplier<byte[]> pixels;
    private final Supplier<byte[]> png;

    private OutputImage(Size size, Supplier<byte[]> pixels, Supplier<byte[]> png) {
        this.size = size;
        this.pixels = pixels;
        this.png = png;
    }

    /** From an 8-bit grey PNG file of this size. */
    public static OutputImage ofPng(Size size, byte[] png) {
        return new OutputImage(size, new Memoised(() -> decode(png)), () -> png);
    }

    static OutputImage ofPixels(Size size, byte[] pixels, Function<GreyImage, byte[]> encoder) {
        return new OutputImage(size, () -> pixels, new Memoised(() -> encoder.apply(new GreyImage(size, pixels))));
    }

    /** Decodes an 8-bit grey PNG file that the engine wrote. */
    public static byte[] decode(byte[] png) {
        ImageHeader header = ImageHeader.read(png);
        return new MaskPngDecoder().decode(png, header.width(), header.height());
    }

    /** Its size in pixels. */
    public Size size() {
        return size;
    }

    /** One byte a pixel, row by row. */
    public byte[] pixels() {
        return pixels.get();
    }

    /** The PNG file. */
    public byte[] png() {
        return png.get();
    }

    private static final class Memoised implements Supplier<byte[]> {
        private final Supplier<byte[]> source;
        private byte @Nullable [] value;

        Memoised(Supplier<byte[]> source) {
            this.source = source;
        }

        @Override
        public synchronized byte[] get() {
            if (value == null) {
                value = source.get();
            }
            return value;
        }
    }
}
