package dev.saccade.media;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/** Tells from an image file's bytes what it holds, since its name may say otherwise. */
public final class ImageContent {
    /** The formats that are read, in words for a user. */
    public static final String FORMATS = "JPEG, PNG, HEIC, AVIF, TIFF, WebP, GIF, BMP or PNM";
    /** Enough of a file's start for {@link #isHeif}, {@link #isHeifSequence} and {@link #isWebp}. */
    public static final int SIGNATURE_BYTES = 16;

    /** The file's first box, and its major brand. */
    private static final Pattern HEIF_STILL = Pattern.compile("(?s).{4}ftyp(hei[cxms]|mif[12]|avif)");

    private static final Pattern HEIF_SEQUENCE = Pattern.compile("(?s).{4}ftyp(hev[cxms]|msf1|avis)");
    private static final Pattern WEBP = Pattern.compile("(?s)RIFF.{4}WEBP");
    private static final Pattern TIFF = Pattern.compile("II[*+]\0|MM\0[*+]");
    private static final Pattern GIF = Pattern.compile("GIF8[79]a");
    private static final Pattern PNG = Pattern.compile("\u0089PNG");

    private static final int PNG_ANIMATION = 0x6163544C;
    private static final int PNG_DATA = 0x49444154;
    private static final int GIF_EXTENSION = 0x21;
    private static final int GIF_IMAGE = 0x2C;

    private ImageContent() {}

    /** Whether it is HEIC or AVIF, be it a photograph or a sequence. */
    public static boolean isHeif(byte[] file) {
        return startsWith(file, HEIF_STILL) || isHeifSequence(file);
    }

    /** Whether it is HEIC or AVIF with a video track. */
    public static boolean isHeifSequence(byte[] file) {
        return startsWith(file, HEIF_SEQUENCE);
    }

    /** Whether it is WebP, still or animated. */
    public static boolean isWebp(byte[] file) {
        return startsWith(file, WEBP);
    }

    /** Whether it is TIFF or BigTIFF. */
    public static boolean isTiff(byte[] file) {
        return startsWith(file, TIFF);
    }

    /** Whether a whole file is an animation, or has several pages. Thumbnails do not count. */
    public static boolean hasSeveralFrames(byte[] file) {
        try {
            return isHeifSequence(file)
                    || (isWebp(file) && WebpFrames.isAnimated(file))
                    || (isTiff(file) && TiffPages.directories(file).size() > 1)
                    || (startsWith(file, PNG) && isAnimatedPng(ByteBuffer.wrap(file)))
                    || (startsWith(file, GIF) && isAnimatedGif(file));
        } catch (IndexOutOfBoundsException cutShort) {
            return false;
        }
    }

    /** The chunk "acTL" comes before the pixels, and starts with the number of frames. */
    private static boolean isAnimatedPng(ByteBuffer file) {
        int at = 8;
        while (file.getInt(at + 4) != PNG_ANIMATION) {
            if (file.getInt(at + 4) == PNG_DATA || file.getInt(at) < 0) {
                return false;
            }
            at += 12 + file.getInt(at);
        }
        return file.getInt(at + 8) > 1;
    }

    /** Images and extensions follow the header. Each ends with a chain of blocks that start with their length. */
    private static boolean isAnimatedGif(byte[] file) {
        int at = 13 + gifPaletteBytes(file[10]);
        int images = 0;
        while (file[at] == GIF_EXTENSION || (file[at] == GIF_IMAGE && ++images < 2)) {
            at += file[at] == GIF_EXTENSION ? 2 : 11 + gifPaletteBytes(file[at + 9]);
            while (file[at] != 0) {
                at += 1 + (file[at] & 255);
            }
            at++;
        }
        return images > 1;
    }

    private static int gifPaletteBytes(byte flags) {
        return flags < 0 ? 6 << (flags & 7) : 0;
    }

    private static boolean startsWith(byte[] file, Pattern signature) {
        return signature
                .matcher(new String(file, 0, Math.min(file.length, SIGNATURE_BYTES), ISO_8859_1))
                .lookingAt();
    }
}
