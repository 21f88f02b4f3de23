package dev.saccade.compare;

import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.sink.output.FrameImage;
import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.StillImages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the small JPEG files of frames that the comparison's page shows. */
final class FramePictures {
    /** Three stand side by side on the page. */
    static final int SIDE = 640;

    private FramePictures() {}

    static Optional<byte[]> ofFile(byte[] file, FrameSize size) {
        return jpeg(new FrameImage.File(file), size);
    }

    /** The picture of one of some packets, which are given by their ids and in decoding order from a key frame. */
    static Optional<byte[]> ofPacket(Map<Long, VideoPacket> packets, long wanted) {
        List<Optional<byte[]>> found = new ArrayList<>();
        Consumer<Decoded> take = decoded -> {
            try (decoded) {
                if (decoded.id() == wanted && decoded instanceof Decoded.Success success) {
                    Picture picture = success.picture();
                    found.add(jpeg(new FrameImage.Video(picture), new FrameSize(picture.width(), picture.height())));
                }
            }
        };
        try (StreamDecoder decoder = new StreamDecoder()) {
            packets.forEach((id, packet) -> decoder.decode(id, packet).forEach(take));
            decoder.drain().forEach(take);
        }
        return found.isEmpty() ? Optional.empty() : found.get(0);
    }

    private static Optional<byte[]> jpeg(FrameImage image, FrameSize size) {
        try (StillImages stills = new StillImages()) {
            return Optional.ofNullable(stills.imageJpeg(image, size.within(SIDE)));
        }
    }
}
