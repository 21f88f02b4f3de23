package dev.saccade.ingest.source.video;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Source;
import dev.saccade.media.video.FfmpegLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.bytedeco.ffmpeg.global.avutil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class JitterBufferTest {
    @Test
    void aFloodFillsOnlyTheBufferAndIsThenHandedOutEarly(@TempDir Path folder) throws Exception {
        // FFmpeg would remark on each repeat of the clip.
        FfmpegLog.printUpTo(avutil.AV_LOG_QUIET);
        Clips.make(folder, 3, "a.ts");
        byte[] clip = Files.readAllBytes(folder.resolve("a.ts"));
        AtomicLong taken = new AtomicLong();
        AtomicReference<Thread> reader = new AtomicReference<>();
        ByteInput endless = new ByteInput() {
            @Override
            public int read(long position, byte[] buffer, int length) {
                taken.set(position);
                reader.set(Thread.currentThread());
                return ByteInput.of(clip).read(position % clip.length, buffer, length);
            }

            @Override
            public long size() {
                return -1;
            }
        };
        DemuxerInput input = DemuxerInput.stream("", null, "none", Duration.ofMinutes(1))
                .through(new CustomIo(endless, false, null));
        try (Source video = VideoSources.of(Clips.camera("door"), "door", new Demuxer(input))) {
            while (reader.get().getState() != Thread.State.WAITING) {
                Thread.sleep(20);
            }
            // MPEG-TS adds a few percent to the 64 MB of packets.
            assertThat(taken).hasValueBetween(32L << 20, 80L << 20);
            assertThat(Stream.generate(video::next).limit(1000)).doesNotContainNull();
        }
    }
}
