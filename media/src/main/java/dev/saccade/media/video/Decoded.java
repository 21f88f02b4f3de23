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
     */
    record Success(long id, Picture picture, long restartId) implements Decoded {
        @Override
        public void close() {
            picture.close();
        }
    }

    /** Why the packet has no picture that can be trusted. */
    record Failure(long id, String reason) implements Decoded {}
}
