package dev.saccade.ros;

/**
 * One message of a recording, still encoded.
 *
 * @param sequence its publisher's or recorder's count, or 0
 */
public record RecordedMessage(Channel channel, long sequence, MessageTimes times, byte[] data) {}
