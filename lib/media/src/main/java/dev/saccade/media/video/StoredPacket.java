package dev.saccade.media.video;

/**
 * A packet that can be read again.
 *
 * @param offset its place among those that are stored
 * @param run tells it from the packets of another producer with the same camera id
 */
public record StoredPacket(long offset, String run, VideoPacket packet) {}
