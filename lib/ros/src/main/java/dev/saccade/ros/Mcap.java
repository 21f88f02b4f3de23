package dev.saccade.ros;

/** The MCAP format's constants. A record is an opcode, eight bytes of length and the content, all little-endian. */
final class Mcap {
    static final byte[] MAGIC = {(byte) 0x89, 'M', 'C', 'A', 'P', '0', '\r', '\n'};
    static final String ROS2_PROFILE = "ros2";
    static final String LIBRARY = "saccade";
    static final int HEADER = 1;
    static final int FOOTER = 2;
    static final int SCHEMA = 3;
    static final int CHANNEL = 4;
    static final int MESSAGE = 5;
    static final int CHUNK = 6;
    static final int MESSAGE_INDEX = 7;
    static final int CHUNK_INDEX = 8;
    static final int ATTACHMENT = 9;
    static final int ATTACHMENT_INDEX = 10;
    static final int STATISTICS = 11;
    static final int METADATA = 12;
    static final int METADATA_INDEX = 13;
    static final int SUMMARY_OFFSET = 14;
    static final int DATA_END = 15;

    private Mcap() {}
}
