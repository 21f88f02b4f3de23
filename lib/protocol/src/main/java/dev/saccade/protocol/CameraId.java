package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** A record's key, which is a camera's id in UTF-8. */
public final class CameraId {
    /** The camera of a record that has no key. */
    public static final String UNNAMED = "unnamed";

    private static final int MAX_BYTES = 256;

    private CameraId() {}

    /** Reads a key, or throws {@link IllegalArgumentException}: repairing it could merge two cameras. */
    public static String of(byte @Nullable [] key) {
        if (key == null || key.length == 0) {
            return UNNAMED;
        } else if (key.length > MAX_BYTES) {
            throw new IllegalArgumentException("the camera id is over " + MAX_BYTES + " bytes");
        }
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(key)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the key is not a camera id in UTF-8", e);
        }
    }
}
