package dev.saccade.sink.h264;

import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import java.nio.ByteBuffer;

/**
 * Encodes video in H.264's Constrained Baseline profile, which every player reads, with as little CPU as it can. It
 * stands in for OpenH264, the only such encoder in an LGPL build of FFmpeg, which took most of the sink's time.
 *
 * <p>It searches for no motion. A macroblock of 16x16 pixels is skipped if it has not changed, and is otherwise coded
 * from its own picture, at one fixed quantiser. Nothing is ever added to an earlier picture's samples, so the encoder
 * needs no decoded picture, and players may run their deblocking filter without the encoder doing the same.
 */
public final class H264Encoder {
    private static final int KEY_FRAME_INTERVAL = 60;
    private static final int MACROBLOCK_SIDE = 16;
    private static final int FRAME_NUMBER_BITS = 8;
    private static final int MAX_KEY_FRAME_ID = 65_535;

    private static final int SLICE_UNIT = 1;
    private static final int KEY_SLICE_UNIT = 5;
    private static final int SEQUENCE_PARAMETERS_UNIT = 7;
    private static final int PICTURE_PARAMETERS_UNIT = 8;
    private static final int P_SLICE = 5;
    private static final int I_SLICE = 7;
    /** Table 7-11: intra 16x16 with DC prediction and no levels. In a P slice, five other types come first. */
    private static final int INTRA_DC_TYPE = 3;

    private static final int P_TYPES = 5;
    private static final int MAX_LEVEL_4_MACROBLOCKS = 8192;

    private final int width;
    private final int height;
    private final int columns;
    private final int rows;
    private final YuvMatrix matrix;
    private final PlaneCoder luma;
    private final PlaneCoder blue;
    private final PlaneCoder red;
    private final NalWriter out = new NalWriter();
    /** Counts from the last key frame. */
    private int frameNumber;

    /** One picture in the format of Annex B. */
    public record Packet(byte[] data, boolean keyFrame) {}

    /** Both sides must be even. The first picture is a key frame. */
    public H264Encoder(int width, int height, YuvMatrix matrix) {
        this.width = width;
        this.height = height;
        this.matrix = matrix;
        columns = (width - 1) / MACROBLOCK_SIDE + 1;
        rows = (height - 1) / MACROBLOCK_SIDE + 1;
        luma = new PlaneCoder(true, width, height);
        blue = new PlaneCoder(false, width / 2, height / 2);
        red = new PlaneCoder(false, width / 2, height / 2);
    }

    /**
     * Encodes an image of this encoder's size and matrix, in limited range.
     *
     * @param time rises with each picture of a stream, also where another encoder continues it: the standard wants two
     *     key frames in a row to have different ids, which are made from this
     */
    public Packet encode(YuvImage image, long time) {
        boolean keyFrame = frameNumber == 0;
        writeSliceHeader(keyFrame, (int) (time % MAX_KEY_FRAME_ID));
        ByteBuffer[] samples = {image.samples(0), image.samples(1), image.samples(2)};
        int skipped = 0;
        for (int row = 0; row < rows; row++) {
            luma.startRow(row, samples[0], image.stride(0));
            blue.startRow(row, samples[1], image.stride(1));
            red.startRow(row, samples[2], image.stride(2));
            skipped = encodeRow(keyFrame, skipped);
        }
        if (skipped > 0) {
            out.unsigned(skipped);
        }
        out.end();
        frameNumber = (frameNumber + 1) % KEY_FRAME_INTERVAL;
        return new Packet(out.take(), keyFrame);
    }

    /** Takes and returns the number of macroblocks that have been skipped since the last that was written. */
    private int encodeRow(boolean keyFrame, int skippedBefore) {
        int skipped = skippedBefore;
        for (int column = 0; column < columns; column++) {
            boolean lumaChanged = luma.startMacroblock(column);
            boolean blueChanged = blue.startMacroblock(column);
            boolean redChanged = red.startMacroblock(column);
            if (keyFrame) {
                writeMacroblock(INTRA_DC_TYPE);
            } else if (lumaChanged || blueChanged || redChanged) {
                out.unsigned(skipped);
                skipped = 0;
                writeMacroblock(P_TYPES + INTRA_DC_TYPE);
            } else {
                luma.skip();
                blue.skip();
                red.skip();
                skipped++;
            }
        }
        return skipped;
    }

    /** Section 7.3.5. The type is raised by what levels the macroblock has. */
    private void writeMacroblock(int type) {
        luma.quantise();
        blue.quantise();
        red.quantise();
        boolean chromaAc = blue.hasAc() || red.hasAc();
        boolean chromaDc = chromaAc || blue.hasDc() || red.hasDc();
        out.unsigned(type + (chromaDc ? 4 : 0) + (chromaAc ? 4 : 0) + (luma.hasAc() ? 12 : 0));
        out.unsigned(0); // intra_chroma_pred_mode: DC
        out.signed(0); // mb_qp_delta
        luma.writeDc(out);
        luma.writeAc(out, luma.hasAc());
        if (chromaDc) {
            blue.writeDc(out);
            red.writeDc(out);
        }
        blue.writeAc(out, chromaAc);
        red.writeAc(out, chromaAc);
    }

    /** Section 7.3.3. */
    private void writeSliceHeader(boolean keyFrame, int keyFrameId) {
        out.start(keyFrame ? KEY_SLICE_UNIT : SLICE_UNIT);
        out.unsigned(0); // first_mb_in_slice
        out.unsigned(keyFrame ? I_SLICE : P_SLICE);
        out.unsigned(0); // pic_parameter_set_id
        out.bits(frameNumber, FRAME_NUMBER_BITS);
        if (keyFrame) {
            out.unsigned(keyFrameId);
            out.bits(0, 2); // no_output_of_prior_pics_flag, long_term_reference_flag
        } else {
            out.bits(0, 3); // the number, order and marking of reference pictures are the default ones
        }
        out.signed(0); // slice_qp_delta
    }

    /** The sequence and picture parameter sets, which a decoder needs before any picture. */
    public byte[] parameterSets() {
        writeSequenceParameters();
        writePictureParameters();
        return out.take();
    }

    /** Section 7.3.2.1.1. */
    private void writeSequenceParameters() {
        out.start(SEQUENCE_PARAMETERS_UNIT);
        out.bits(66, 8); // profile_idc: Baseline
        out.bits(0xC0, 8); // constraint_set0_flag and constraint_set1_flag: Constrained Baseline
        out.bits(columns * rows <= MAX_LEVEL_4_MACROBLOCKS ? 41 : 52, 8); // level_idc
        out.unsigned(0); // seq_parameter_set_id
        out.unsigned(FRAME_NUMBER_BITS - 4);
        out.unsigned(2); // pic_order_cnt_type: pictures are shown in decoding order
        out.unsigned(1); // max_num_ref_frames
        out.flag(false); // gaps_in_frame_num_value_allowed_flag
        out.unsigned(columns - 1);
        out.unsigned(rows - 1);
        out.flag(true); // frame_mbs_only_flag
        out.flag(true); // direct_8x8_inference_flag
        out.flag(true); // frame_cropping_flag; then left, right, top and bottom, in pairs of pixels
        out.unsigned(0);
        out.unsigned((MACROBLOCK_SIDE * columns - width) / 2);
        out.unsigned(0);
        out.unsigned((MACROBLOCK_SIDE * rows - height) / 2);
        out.flag(true); // vui_parameters_present_flag
        writeUsability();
        out.end();
    }

    /** Section E.1.1: the colours, and that a player need hold no picture back. */
    private void writeUsability() {
        out.bits(0, 2); // no aspect ratio or overscan
        out.flag(true); // video_signal_type_present_flag
        out.bits(5, 3); // video_format: unspecified
        out.flag(false); // video_full_range_flag
        out.flag(true); // colour_description_present_flag
        out.bits(1, 8); // colour_primaries: BT.709, which are those of sRGB
        out.bits(1, 8); // transfer_characteristics: BT.709
        out.bits(matrix.codePoint(), 8);
        out.bits(0, 5); // no chroma location, timing, buffer models or picture structure
        out.flag(true); // bitstream_restriction_flag
        out.flag(true); // motion_vectors_over_pic_boundaries_flag
        out.unsigned(0); // max_bytes_per_pic_denom: no limit
        out.unsigned(0); // max_bits_per_mb_denom: no limit
        out.unsigned(10); // log2_max_mv_length_horizontal
        out.unsigned(10); // log2_max_mv_length_vertical
        out.unsigned(0); // max_num_reorder_frames
        out.unsigned(1); // max_dec_frame_buffering
    }

    /** Section 7.3.2.2. */
    private void writePictureParameters() {
        out.start(PICTURE_PARAMETERS_UNIT);
        out.unsigned(0); // pic_parameter_set_id
        out.unsigned(0); // seq_parameter_set_id
        out.bits(0, 2); // CAVLC, and no fields
        out.unsigned(0); // num_slice_groups_minus1
        out.unsigned(0); // num_ref_idx_l0_default_active_minus1
        out.unsigned(0); // num_ref_idx_l1_default_active_minus1
        out.bits(0, 3); // no weighted prediction
        out.signed(BlockTransform.QP - 26);
        out.signed(0); // pic_init_qs_minus26
        out.signed(0); // chroma_qp_index_offset
        out.flag(false); // deblocking_filter_control_present_flag: the filter is on
        out.flag(true); // constrained_intra_pred_flag: no prediction from skipped macroblocks
        out.flag(false); // redundant_pic_cnt_present_flag
        out.end();
    }
}
