package dev.saccade.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.engine.belief.Belief;
import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.Hints;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Afterimage;
import dev.saccade.engine.probe.Ledger;
import dev.saccade.media.BitDepth;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A {@link CameraState} as bytes, big-endian.
 *
 * <pre>
 * byte   version, 3
 * long   seed
 * long   frames seen
 * byte   bit depth of 16-bit frames, or 0 if there has been none; version 2 lacks this byte and is otherwise the same
 * short  length of the model's id; 0 if there is no belief, and then nothing follows
 * bytes  the id, in UTF-8
 * int    source width, source height, grid width, grid height, saved pixels, count of centre values
 * short  each centre value
 * bytes  seven planes: L, a, b, variance, age, slip x, slip y
 * bytes  the last flow; see {@link Afterimage#pace}
 * cells  for each, pairs of share and class, until the shares add up to 255
 * byte   count of hints; each is a byte of class, floats x and y, an int of frames left, and an id as the model's is
 * </pre>
 */
final class StateFormat {
    private static final byte VERSION = 3;
    private static final byte VERSION_WITHOUT_BIT_DEPTH = 2;
    private static final int PLANES = 7;

    private StateFormat() {}

    static byte[] write(CameraState state, int room) {
        CameraState.Track track = state.track();
        boolean empty = track == null || track.belief().isBlank();
        byte[] model = track == null || empty ? new byte[0] : track.model().getBytes(UTF_8);
        int length = room + 20 + model.length;
        if (track != null && !empty) {
            length += state.hints().stream()
                    .mapToInt(hint -> 15 + hint.id().getBytes(UTF_8).length)
                    .sum();
            length += 25
                    + 2 * state.centres().length
                    + planes(track).stream().mapToInt(plane -> plane.length).sum();
            for (long cell : track.belief().cells()) {
                length += 2 * ((Long.SIZE + 15 - Long.numberOfLeadingZeros(cell)) / 16);
            }
        }
        ByteBuffer out = ByteBuffer.allocate(length).position(room);
        out.put(VERSION)
                .putLong(state.seed())
                .putLong(state.frames())
                .put((byte) state.bitDepth().bits())
                .putShort((short) model.length)
                .put(model);
        if (track != null && !empty) {
            writeTrack(track, state.centres(), out);
        }
        return out.array();
    }

    private static void writeTrack(CameraState.Track track, short[] centres, ByteBuffer out) {
        Belief belief = track.belief();
        out.putInt(track.source().width())
                .putInt(track.source().height())
                .putInt(belief.size().width())
                .putInt(belief.size().height());
        out.putInt(track.ledger().savedPixels()).putInt(centres.length);
        for (short value : centres) {
            out.putShort(value);
        }
        planes(track).forEach(out::put);
        for (long cell : belief.cells()) {
            for (long rest = cell; rest != 0; rest >>>= 16) {
                out.putShort((short) rest);
            }
        }
        out.put((byte) track.hints().active().size());
        for (Hint hint : track.hints().active()) {
            byte[] id = hint.id().getBytes(UTF_8);
            out.put((byte) hint.label())
                    .putFloat(hint.x())
                    .putFloat(hint.y())
                    .putInt(hint.framesLeft())
                    .putShort((short) id.length)
                    .put(id);
        }
    }

    private static List<byte[]> planes(CameraState.Track track) {
        Belief belief = track.belief();
        byte[][] lab = track.last().lab();
        return List.of(
                lab[0],
                lab[1],
                lab[2],
                belief.variance(),
                belief.age(),
                belief.slipX(),
                belief.slipY(),
                track.last().pace());
    }

    static CameraState read(ByteBuffer in) {
        try {
            byte version = in.get();
            if (version != VERSION && version != VERSION_WITHOUT_BIT_DEPTH) {
                throw new IllegalArgumentException("the state is of version " + version
                        + ", and this release reads versions " + VERSION_WITHOUT_BIT_DEPTH + " and " + VERSION);
            }
            long seed = in.getLong();
            long frames = in.getLong();
            int bits = version == VERSION_WITHOUT_BIT_DEPTH ? BitDepth.UNKNOWN : in.get();
            if (!BitDepth.isValid(bits)) {
                throw new IllegalArgumentException("the state's bit depth is damaged");
            }
            BitDepth depth = new BitDepth(bits);
            String model = text(in);
            return model.isEmpty()
                    ? new CameraState(seed, frames, depth, null, new short[0])
                    : readTrack(in, seed, frames, depth, model);
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("the state is cut short", e);
        }
    }

    private static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static CameraState readTrack(ByteBuffer in, long seed, long frames, BitDepth depth, String model) {
        Size source = new Size(in.getInt(), in.getInt());
        Size grid = new Size(in.getInt(), in.getInt());
        Ledger ledger = new Ledger(in.getInt());
        int values = in.getInt();
        if (grid.width() < 1
                || grid.height() < 1
                || values < 0
                || (long) grid.width() * grid.height() > (in.remaining() - 2L * values) / (PLANES + 2)) {
            throw new IllegalArgumentException("the state is too short for its grid of " + grid);
        }
        short[] centres = new short[values];
        for (int i = 0; i < values; i++) {
            centres[i] = in.getShort();
        }
        CameraState.Track track = new CameraState.Track(
                model, source, Belief.blank(grid), Afterimage.blank(grid), ledger, new Hints(grid));
        planes(track).forEach(in::get);
        for (int at = 0; at < grid.area(); at++) {
            for (int rank = 0, total = 0; total != Cells.WHOLE; rank++) {
                int entry = in.getChar();
                if (rank == Cells.RANKS || entry >> 8 == 0) {
                    throw new IllegalArgumentException("the state's cell " + at + " is damaged");
                }
                total += entry >> 8;
                track.belief().cells()[at] |= Cells.entry(entry & 255, entry >> 8, rank);
            }
        }
        for (int left = in.get(); left > 0; left--) {
            int label = in.get() & 255;
            float x = in.getFloat();
            float y = in.getFloat();
            int framesLeft = in.getInt();
            track.hints().add(new Hint(text(in), label, x, y, framesLeft), 0);
        }
        return new CameraState(seed, frames, depth, track, centres);
    }
}
