package dev.saccade.media.video;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The start of one frame's data in the byte stream format of Annex B: its NAL units up to the first slice, which say
 * what kind of frame it is. The unit types are those of table 7-1 in both H.264 and H.265.
 */
public final class AccessUnit {
    /** A stream may have 256 picture parameter sets; no real frame starts with more units than this. */
    private static final int MAX_UNITS = 1024;

    private static final int RECOVERY_POINT_SEI = 6;
    /** More than any packet's bytes, and small enough to count in bits. */
    private static final int MAX_SEI_NUMBER = 1 << 27;

    private final VideoCodec codec;
    private final List<Unit> units;

    /** What a NAL unit holds. */
    public enum Kind {
        /** The optional delimiter with which a frame starts. */
        DELIMITER,
        /** A video parameter set, which only H.265 has. */
        VPS,
        /** A sequence parameter set. */
        SPS,
        /** A picture parameter set. */
        PPS,
        /** Supplemental enhancement information about the picture that follows. */
        SEI,
        /** Part of a picture. */
        SLICE,
        /** Anything else. */
        OTHER;

        /** Whether later frames may need it. */
        public boolean isParameterSet() {
            return this == VPS || this == SPS || this == PPS;
        }
    }

    /** A NAL unit, from its header to the next start code. A slice is taken to run to the end of the frame. */
    public record Unit(VideoCodec codec, byte[] data, int start, int end) {
        /** Its {@code nal_unit_type}. */
        public int type() {
            return codec == VideoCodec.H264 ? data[start] & 31 : data[start] >> 1 & 63;
        }

        /** What it holds. */
        public Kind kind() {
            int type = type();
            if (codec == VideoCodec.H264) {
                return switch (type) {
                    case 1, 2, 5 -> Kind.SLICE;
                    case 6 -> Kind.SEI;
                    case 7 -> Kind.SPS;
                    case 8 -> Kind.PPS;
                    case 9 -> Kind.DELIMITER;
                    default -> Kind.OTHER;
                };
            }
            return switch (type) {
                case 32 -> Kind.VPS;
                case 33 -> Kind.SPS;
                case 34 -> Kind.PPS;
                case 35 -> Kind.DELIMITER;
                case 39 -> Kind.SEI;
                default -> type < 32 ? Kind.SLICE : Kind.OTHER;
            };
        }

        /** A copy, with no start code. */
        public byte[] bytes() {
            return Arrays.copyOfRange(data, start, end);
        }

        /** A number below 2^14 that tells a parameter set from the others of its type: its id, and its H.265 layer. */
        public int parameterSetId() {
            BitReader fields = payload();
            if (codec == VideoCodec.H264) {
                // An SPS starts with its profile, constraint flags and level.
                fields.bits(kind() == Kind.SPS ? 24 : 0);
                return fields.unsigned() & 255;
            }
            if (kind() == Kind.SPS) {
                skipToSpsId(fields);
            }
            return (layer() << 8) | ((kind() == Kind.VPS ? fields.bits(4) : fields.unsigned()) & 255);
        }

        /** Above 0 for the second view or the transparency of an H.265 picture. */
        private int layer() {
            return codec == VideoCodec.H264 ? 0 : new BitReader(data, start, end).bits(13) & 63;
        }

        /** Passes the start of an H.265 SPS, and its profile, tier and level (section 7.3.3). */
        private static void skipToSpsId(BitReader sps) {
            int subLayers = sps.bits(8) >> 1 & 7;
            sps.bits(96);
            int subLayerBits = subLayers > 0 ? 2 * (8 - subLayers) : 0;
            for (int i = 0; i < subLayers; i++) {
                subLayerBits += (sps.flag() ? 88 : 0) + (sps.flag() ? 8 : 0);
            }
            sps.bits(subLayerBits);
        }

        BitReader payload() {
            return new BitReader(data, start + (codec == VideoCodec.H264 ? 1 : 2), end);
        }
    }

    private AccessUnit(VideoCodec codec, List<Unit> units) {
        this.codec = codec;
        this.units = units;
    }

    /** Finds the units. Data with no start code has none. */
    public static AccessUnit of(VideoCodec codec, byte[] data) {
        List<Unit> units = new ArrayList<>();
        for (int start = afterStartCode(data, 0); start < data.length && units.size() < MAX_UNITS; ) {
            Unit toTheEnd = new Unit(codec, data, start, data.length);
            if (toTheEnd.kind() == Kind.SLICE) {
                units.add(toTheEnd);
                break;
            }
            int next = afterStartCode(data, start);
            units.add(unitBefore(next, codec, data, start));
            start = next;
        }
        return new AccessUnit(codec, units);
    }

    /** The unit at {@code start}, without the zeros and the start code that lead up to the {@code next}. */
    private static Unit unitBefore(int next, VideoCodec codec, byte[] data, int start) {
        int end = next < data.length ? next - 3 : data.length;
        while (end > start + 1 && data[end - 1] == 0) {
            end--;
        }
        return new Unit(codec, data, start, Math.max(start + 1, end));
    }

    /** The last slice of the frame's base layer, with its true end. This reads all of the data. */
    Optional<Unit> lastSlice() {
        Optional<Unit> last = first(Kind.SLICE);
        byte[] data = last.map(Unit::data).orElse(new byte[0]);
        for (int start = last.map(Unit::start).orElse(0); start < data.length; ) {
            int next = afterStartCode(data, start);
            Unit unit = unitBefore(next, codec, data, start);
            last = unit.kind() == Kind.SLICE && unit.layer() == 0 ? Optional.of(unit) : last;
            start = next;
        }
        return last;
    }

    /** The index after the next bytes 0, 0, 1, or the data's length. */
    private static int afterStartCode(byte[] data, int from) {
        for (int at = from; at + 2 < data.length; at++) {
            if (data[at + 2] == 1 && data[at + 1] == 0 && data[at] == 0) {
                return at + 3;
            }
        }
        return data.length;
    }

    /** The units, of which the last is the first slice if there is one. */
    public List<Unit> units() {
        return units;
    }

    /** The first unit of a kind. */
    public Optional<Unit> first(Kind kind) {
        return units.stream().filter(unit -> unit.kind() == kind).findFirst();
    }

    private int sliceType() {
        return first(Kind.SLICE).map(Unit::type).orElse(-1);
    }

    /** Whether it has a slice. */
    public boolean hasPicture() {
        return sliceType() >= 0;
    }

    /** Whether it has both a sequence and a picture parameter set, as a frame that decoding starts from must. */
    public boolean hasParameterSets() {
        return first(Kind.SPS).isPresent() && first(Kind.PPS).isPresent();
    }

    /** Whether it is an instantaneous decoder refresh: no later frame refers to an earlier one. */
    public boolean isIdr() {
        return codec == VideoCodec.H264 ? sliceType() == 5 : sliceType() == 19 || sliceType() == 20;
    }

    /** Whether its type alone shows that decoding can start here. */
    public boolean isRandomAccessPoint() {
        return codec == VideoCodec.H264 ? isIdr() : sliceType() >= 16 && sliceType() <= 21;
    }

    /**
     * If it is marked as the start of a gradual refresh, after how many more frames the picture is whole: the count in
     * its recovery point message (section D.2.8 of both standards).
     */
    public OptionalInt recoveryFrames() {
        for (Unit unit : units) {
            BitReader messages = unit.payload();
            while (unit.kind() == Kind.SEI && messages.bytesLeft() > 2) {
                int type = seiNumber(messages);
                int size = seiNumber(messages);
                if (type == RECOVERY_POINT_SEI) {
                    return OptionalInt.of(
                            Math.max(0, codec == VideoCodec.H264 ? messages.unsigned() : messages.signed()));
                }
                messages.bits(Byte.SIZE * Math.min(size, messages.bytesLeft()));
            }
        }
        return OptionalInt.empty();
    }

    /** A message's type or size: the sum of its bytes, of which all but the last are 255. */
    private static int seiNumber(BitReader messages) {
        int sum = 0;
        int last;
        do {
            last = messages.bits(Byte.SIZE);
            sum = Math.min(MAX_SEI_NUMBER, sum + last);
        } while (last == 255 && messages.bytesLeft() > 0);
        return sum;
    }

    /** Whether it is an H.265 picture that follows a key frame, but refers to frames before that. */
    boolean isSkippedLeadingPicture() {
        return codec == VideoCodec.H265 && (sliceType() == 8 || sliceType() == 9);
    }

    /** Whether later frames may refer to it. In H.265, those of a higher temporal layer may do so regardless. */
    public boolean isReference() {
        if (codec == VideoCodec.H264) {
            return first(Kind.SLICE)
                    .map(slice -> (slice.data()[slice.start()] & 0x60) != 0)
                    .orElse(true);
        }
        return sliceType() > 14 || sliceType() % 2 != 0;
    }

    /** Whether it has an H.264 sequence parameter set that lets pictures be coded as fields. */
    public boolean declaresFields() {
        return codec == VideoCodec.H264
                && first(Kind.SPS)
                        .map(sps -> !H264Sps.read(sps.payload()).framesOnly())
                        .orElse(false);
    }

    /** Whether it has an H.265 sequence parameter set that declares more than one temporal layer. */
    public boolean declaresTemporalLayers() {
        // The set starts with four bits of id, and three for the number of layers less one.
        return codec == VideoCodec.H265
                && first(Kind.SPS).map(sps -> (sps.payload().bits(7) & 7) > 0).orElse(false);
    }
}
