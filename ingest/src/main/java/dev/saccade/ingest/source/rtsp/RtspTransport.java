package dev.saccade.ingest.source.rtsp;

/** How an RTSP camera sends its video: within the RTSP connection, or beside it in datagrams, which can be lost. */
enum RtspTransport {
    /** A camera or relay may drop packets before it sends them. The wait for one has no time limit, so it is short. */
    TCP(4),
    /** FFmpeg's own number. It also stops waiting after a tenth of a second. */
    UDP(500);

    /** How many RTP packets FFmpeg holds while it waits for an earlier one. With fewer than 2 it reports no loss. */
    final int reorderedPackets;

    RtspTransport(int reorderedPackets) {
        this.reorderedPackets = reorderedPackets;
    }

    RtspTransport other() {
        return this == TCP ? UDP : TCP;
    }
}
