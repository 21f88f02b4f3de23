package dev.saccade.ingest.source.http;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.video.ByteInput;
import dev.saccade.ingest.source.video.CustomIo;
import dev.saccade.ingest.source.video.DemuxerInput;
import dev.saccade.net.Causes;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * An HLS source, across its connections. FFmpeg follows the playlist, and this class fetches all that FFmpeg asks for:
 * playlists, keys and segments. It fetches only by HTTP, so a playlist cannot lead to a local file.
 */
final class HlsStream {
    /** A minute of 4K video is about 200 MB. */
    private static final int MAX_SEGMENT_MEGABYTES = 256;
    /** A day of 1 s segments with signed links is about 30 MB. */
    private static final int MAX_PLAYLIST_MEGABYTES = 64;
    /** A live stream is joined this many segments before its end: one to play, and one in hand while the next loads. */
    private static final int START_SEGMENTS = 2;
    /** A new segment is due within 1.5 target durations (RFC 8216, 6.2.1), and FFmpeg may take one more to see it. */
    private static final int MAX_GAP_SEGMENTS = 3;
    /** How FFmpeg marks the URL of a segment that is encrypted with AES-128. */
    private static final String ENCRYPTED = "crypto+";

    private volatile @Nullable HlsPlaylist latest;

    /** Whether the last playlist that was loaded says that the stream is over. */
    boolean hasEnded() {
        HlsPlaylist playlist = latest;
        return playlist != null && playlist.hasEnded();
    }

    /**
     * What FFmpeg should open for a response that holds a playlist, or null if the stream has been live and is now
     * over. After a reconnection, segments that were already listed are not played again.
     */
    @Nullable
    DemuxerInput open(HttpSession session, Response response, boolean wasLive, Duration timeout) {
        byte[] file = response.readAll("the playlist", MAX_PLAYLIST_MEGABYTES);
        String url = response.url();
        Optional<String> variant = new HlsPlaylist(file).bestVariant();
        if (variant.isPresent()) {
            try (Response media = session.get(HttpSession.resolve(url, variant.get()), Map.of())) {
                file = media.readAll("the playlist", MAX_PLAYLIST_MEGABYTES);
                url = media.url();
            }
        }
        HlsPlaylist playlist = new HlsPlaylist(file);
        HlsPlaylist before = latest;
        long added = wasLive && before != null ? playlist.nextSequence() - before.nextSequence() : START_SEGMENTS;
        latest = playlist;
        if (wasLive && playlist.hasEnded()) {
            return null;
        } else if (added == 0) {
            throw new SourceException(Causes.TIMEOUT);
        }
        Map<String, String> options = Map.of(
                "live_start_index", String.valueOf(added == 1 ? -1 : -START_SEGMENTS),
                // These two would reach into FFmpeg's own HTTP client.
                "http_persistent", "0",
                "http_multiple", "0",
                // That check guards local files, and refuses segments with names such as seg?id=7.
                "extension_picky", "0",
                "protocol_whitelist", "none");
        Duration maxGap = playlist.targetDuration().multipliedBy(MAX_GAP_SEGMENTS);
        return new DemuxerInput(url, "hls", options, playlist.hasEnded() ? null : timeout.plus(maxGap))
                .through(new CustomIo(
                        ByteInput.of(playlist.toBytes()), true, (link, asked) -> fetch(session, link, asked)))
                .inSegments(maxGap);
    }

    /** Fetches a whole file at once, so that no connection is left idle while frames are held back. */
    private ByteInput fetch(HttpSession session, String link, Map<String, String> options) {
        boolean encrypted = link.startsWith(ENCRYPTED);
        String url = encrypted ? link.substring(ENCRYPTED.length()) : link;
        byte[] bytes;
        try {
            bytes = download(session, url, options);
        } catch (SourceException e) {
            // Once more, since a server may be replacing the playlist or may have dropped one connection.
            bytes = download(session, url, options);
        }
        if (HlsPlaylist.isStart(bytes)) {
            HlsPlaylist playlist = new HlsPlaylist(bytes);
            latest = playlist;
            return ByteInput.of(playlist.toBytes());
        }
        return ByteInput.of(encrypted ? decrypt(bytes, options) : bytes);
    }

    private static byte[] download(HttpSession session, String url, Map<String, String> options) {
        long start = Long.parseLong(options.getOrDefault("offset", "0"));
        long end = Long.parseLong(options.getOrDefault("end_offset", "0"));
        try (Response response =
                session.get(url, end > 0 ? Map.of("Range", "bytes=" + start + "-" + (end - 1)) : Map.of())) {
            byte[] bytes = response.readAll("a segment", MAX_SEGMENT_MEGABYTES);
            if (end == 0 || response.rangeStart() == start) {
                return bytes;
            } else if (end > bytes.length) {
                throw new SourceException("a segment is shorter than the playlist says");
            }
            return Arrays.copyOfRange(bytes, (int) start, (int) end);
        }
    }

    /** RFC 8216, 4.3.2.4. FFmpeg has fetched the key and worked out the initialisation vector. */
    private static byte[] decrypt(byte[] segment, Map<String, String> options) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    new SecretKeySpec(HexFormat.of().parseHex(options.getOrDefault("key", "")), "AES"),
                    new IvParameterSpec(HexFormat.of().parseHex(options.getOrDefault("iv", ""))));
            return cipher.doFinal(segment);
        } catch (GeneralSecurityException e) {
            throw new SourceException("a segment cannot be decrypted with the playlist's key", e);
        }
    }
}
