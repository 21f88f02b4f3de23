package dev.saccade.ingest.source.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saccade.ingest.source.video.Mp4Index;
import dev.saccade.media.ImageContent;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What an HTTP response holds, judged by its first bytes, since cameras often give a wrong Content-Type. */
enum HttpContent {
    HLS,
    DASH,
    /** A description of an RTP stream. */
    SDP,
    /** One picture. */
    IMAGE,
    /** MJPEG as most cameras send it, as the parts of a MIME multipart body. */
    MULTIPART,
    /** JPEG images with nothing between them. */
    RAW_MJPEG,
    /** An MP4 whose index follows its frames, so that it cannot be played without seeking. */
    MP4_INDEX_LAST,
    /** An MP4 in fragments, which may be live. */
    MP4_FRAGMENTED,
    /** HTML, XML or JSON: most often a login page or an error. */
    PAGE,
    /** Anything else, for FFmpeg to identify. */
    CONTAINER;

    /** Enough for a manifest's root element, and less than any video stream sends at its start. */
    private static final int HEAD_BYTES = 512;
    /** One JPEG file may embed a thumbnail, a preview, a depth map and a gain map. */
    private static final int MAX_IMAGES_IN_JPEG = 5;

    /** Such an index lists one fragment at most, in a few kilobytes. */
    private static final int MAX_FRAGMENTED_INDEX_BYTES = 256 << 10;

    private static final String JPEG_START = "\u00FF\u00D8\u00FF";

    /** Looks at the start of the body, and leaves it unread. */
    static HttpContent of(Response response) {
        String type = response.header("Content-Type").toLowerCase(Locale.ROOT);
        if (type.startsWith("multipart/")) {
            return MULTIPART;
        }
        byte[] bytes = response.read(HEAD_BYTES);
        response.unread(bytes);
        String head = new String(bytes, ISO_8859_1);
        if (HlsPlaylist.isStart(bytes)) {
            return HLS;
        } else if (head.startsWith(JPEG_START)) {
            return firstImages(response).size() > MAX_IMAGES_IN_JPEG ? RAW_MJPEG : IMAGE;
        } else if (head.startsWith("\u0089PNG")
                || ImageContent.isWebp(bytes)
                || (ImageContent.isHeif(bytes) && !ImageContent.isHeifSequence(bytes))
                || type.matches("image/(x-ms-)?(bmp|webp|tiff).*")) {
            return IMAGE;
        } else if (head.matches("(?s).{4}(" + Mp4Index.FIRST_BOX + ").*")) {
            return ofMp4(response, bytes, head);
        } else if (head.contains("<MPD") || type.startsWith("application/dash+xml")) {
            return DASH;
        } else if (head.startsWith("v=0")) {
            return SDP;
        }
        // The three bytes at the start are UTF-8's byte order mark.
        return head.matches("(?s)(\u00EF\u00BB\u00BF)?\\s*([<{\\[].*)?") ? PAGE : CONTAINER;
    }

    /** An MP4 box is a length and then a name. The index is the box "moov", and holds "mvex" if fragments follow. */
    private static HttpContent ofMp4(Response response, byte[] bytes, String head) {
        int indexStart = head.indexOf("moov") - Integer.BYTES;
        if (indexStart < 0) {
            // Free space is what a recorder keeps for an index, and a live stream has no use for it.
            return head.contains("mdat") || head.contains("free") ? MP4_INDEX_LAST : CONTAINER;
        }
        long indexEnd =
                indexStart + Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt(indexStart));
        byte[] index = response.read((int) Math.min(indexEnd, MAX_FRAGMENTED_INDEX_BYTES));
        response.unread(index);
        return new String(index, ISO_8859_1).contains("mvex") ? MP4_FRAGMENTED : CONTAINER;
    }

    /** Whether the first pictures of raw MJPEG differ. It leaves them unread. */
    static boolean startsWithMotion(Response response) {
        return firstImages(response).stream()
                        .limit(MAX_IMAGES_IN_JPEG)
                        .distinct()
                        .count()
                > 1;
    }

    /** What follows each start of a JPEG image, for more of them than one file has. The last may be incomplete. */
    private static List<String> firstImages(Response response) {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        byte[] buffer = new byte[16 << 10];
        int images = 0;
        int lastThreeBytes = 0;
        int count;
        while (images <= MAX_IMAGES_IN_JPEG
                && seen.size() <= SnapshotSource.MAX_MEGABYTES << 20
                && (count = response.read(buffer, buffer.length)) >= 0) {
            seen.write(buffer, 0, count);
            for (int i = 0; i < count; i++) {
                lastThreeBytes = (lastThreeBytes << 8 | (buffer[i] & 0xFF)) & 0xFFFFFF;
                images += lastThreeBytes == 0xFFD8FF ? 1 : 0;
            }
        }
        response.unread(seen.toByteArray());
        return Stream.of(seen.toString(ISO_8859_1).split(JPEG_START, -1))
                .skip(1)
                .toList();
    }
}
