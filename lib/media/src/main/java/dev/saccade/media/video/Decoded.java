package dev.saccade.media.video;

/** What became of a packet that was given to a {@link StreamDecoder}. */
public sealed interface Decoded extends AutoCloseable {
    /** The id that the packet was given with. */
    long id();

    @Override
    default void close() {}

    /**
     * The packet's picture, which closing this releases.
     *
     * @param restartId a new decoder that is given the stream from this packet on makes the same picture
     * @param damaged whether data that the picture may depend on are missing, so that it only resembles the true one
     */
    record Success(long id, Picture picture, long restartId, boolean damaged) implements Decoded {
        @Override
        public void close() {
            picture.close();
        }
    }

    /** Why the packet has no picture that can be trusted. */
    record Failure(long id, String reason) implements Decoded {
        static Failure of(long id, String cause) {
            return new Failure(id, "the packet cannot be decoded: " + cause);
        }
    }
}
