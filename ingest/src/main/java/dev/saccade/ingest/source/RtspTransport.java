package dev.saccade.ingest.source;

/** How an RTSP camera sends its video: within the RTSP connection, or beside it in datagrams, which can be lost. */
enum RtspTransport {
    TCP,
    UDP;

    RtspTransport other() {
        return this == TCP ? UDP : TCP;
    }
}
