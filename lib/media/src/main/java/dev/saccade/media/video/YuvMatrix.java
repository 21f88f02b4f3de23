package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;

import java.util.Optional;

/** How Y, U and V are made from red, green and blue (ITU-T H.273, section 8.3). */
public enum YuvMatrix {
    /** Of JPEG files and standard-definition video. */
    BT601(0.299f, 0.114f, AVCOL_SPC_SMPTE170M),
    /** Of high-definition video. */
    BT709(0.2126f, 0.0722f, AVCOL_SPC_BT709);

    /** The shares of red and blue in luma; green has the rest. */
    final float red;

    final float blue;
    private final int codePoint;

    YuvMatrix(float red, float blue, int codePoint) {
        this.red = red;
        this.blue = blue;
        this.codePoint = codePoint;
    }

    /** Empty for any other matrix than these. */
    static Optional<YuvMatrix> ofCodePoint(int codePoint) {
        return switch (codePoint) {
            case AVCOL_SPC_UNSPECIFIED, AVCOL_SPC_BT470BG, AVCOL_SPC_SMPTE170M -> Optional.of(BT601);
            case AVCOL_SPC_BT709 -> Optional.of(BT709);
            default -> Optional.empty();
        };
    }

    /** Its number in H.273 and in FFmpeg. */
    public int codePoint() {
        return codePoint;
    }

    /** A colour's Y (plane 0) from 0 to 1, or its U or V (planes 1 and 2) from -0.5 to 0.5. It is given as 0xRRGGBB. */
    public double component(int plane, int rgb) {
        double r = (rgb >> 16 & 255) / 255.0;
        double g = (rgb >> 8 & 255) / 255.0;
        double b = (rgb & 255) / 255.0;
        double luma = red * r + (1 - red - blue) * g + blue * b;
        return switch (plane) {
            case 0 -> luma;
            case 1 -> (b - luma) / (2 * (1 - blue));
            default -> (r - luma) / (2 * (1 - red));
        };
    }
}
