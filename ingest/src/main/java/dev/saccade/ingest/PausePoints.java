package dev.saccade.ingest;

import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoPacket;
import java.util.HashMap;
import java.util.Map;

/**
 * Says where a recording with B-frames may wait for its readers: not between a frame and the B-frames that are shown
 * before it. The processor can then finish all that was sent, in display order, however long the wait is.
 */
final class PausePoints {
    /** More B-frames in a row than encoders make. The numbers must then have started again. */
    private static final int MAX_B_FRAMES = 32;

    private final Map<String, Long> highestNumbers = new HashMap<>();
    private int framesSincePause;
    private boolean reorders;

    /** Takes the next frame to be sent, and says whether publishing may wait before it. */
    boolean advanceTo(SourceFrame frame) {
        VideoPacket packet = frame.packet();
        Long number = frame.number();
        if (packet == null) {
            return true;
        }
        reorders |= packet.format().reorderDepth() > 0;
        if (number == null) {
            return true;
        } else if (number < highestNumbers.getOrDefault(frame.camera(), 0L) && ++framesSincePause <= MAX_B_FRAMES) {
            return false;
        }
        highestNumbers.put(frame.camera(), number);
        framesSincePause = 0;
        return true;
    }

    /** How many of the frames sent may have no result until more are sent. */
    int framesHeldByDecoders() {
        return reorders ? StreamFormat.MAX_REORDER_DEPTH : 0;
    }
}
