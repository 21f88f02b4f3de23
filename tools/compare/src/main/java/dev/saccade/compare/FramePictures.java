package dev.saccade.compare;

import dev.saccade.media.video.Picture;
import dev.saccade.media.video.SeekingDecoder;
import dev.saccade.media.video.StoredPacket;
import dev.saccade.protocol.VideoRecords;
import dev.saccade.sink.output.FrameImage;
import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.StillImages;
import java.util.Iterator;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Makes the small JPEG files of frames that the comparison's page shows. */
final class FramePictures {
    /** Three stand side by side on the page. */
    static final int SIDE = 640;

    private FramePictures() {}

    static Optional<byte[]> ofFile(byte[] file, FrameSize size) {
        return jpeg(new FrameImage.File(file), size);
    }

    /** The picture of one of a camera's records, which are given from the request's key frame on. */
    static Optional<byte[]> ofPacket(SeekingDecoder.Request request, Iterator<ConsumerRecord<byte[], byte[]>> records) {
        try (SeekingDecoder decoder = new SeekingDecoder()) {
            return decoder.picture(request, (first, last) -> nextPacket(records))
                    .flatMap(FramePictures::jpeg);
        }
    }

    private static Optional<StoredPacket> nextPacket(Iterator<ConsumerRecord<byte[], byte[]>> records) {
        Optional<StoredPacket> packet = Optional.empty();
        while (packet.isEmpty() && records.hasNext()) {
            packet = VideoRecords.stored(records.next());
        }
        return packet;
    }

    private static Optional<byte[]> jpeg(Picture picture) {
        try (picture) {
            return jpeg(new FrameImage.Video(picture), new FrameSize(picture.width(), picture.height()));
        }
    }

    private static Optional<byte[]> jpeg(FrameImage image, FrameSize size) {
        try (StillImages stills = new StillImages()) {
            return Optional.ofNullable(stills.imageJpeg(image, size.within(SIDE)));
        }
    }
}
