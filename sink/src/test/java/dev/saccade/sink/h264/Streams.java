package dev.saccade.sink.h264;

import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.media.video.YuvImage;
import java.nio.ByteBuffer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Scalar;

/** Makes H.264 streams for tests. */
public final class Streams {
    private Streams() {}

    /** An image of one grey level. */
    public static YuvImage grey(int width, int height, int level) {
        YuvImage image = new YuvImage();
        try (Mat bgr = new Mat(height, width, opencv_core.CV_8UC3, Scalar.all(level))) {
            image.setFromBgr(bgr, null);
        }
        return image;
    }

    /** The next packet, with the parameter sets if it is a key frame. */
    public static VideoPacket encode(H264Encoder encoder, YuvImage image, long time) {
        H264Encoder.Packet packet = encoder.encode(image, time);
        byte[] parameters = packet.keyFrame() ? encoder.parameterSets() : new byte[0];
        byte[] data = ByteBuffer.allocate(parameters.length + packet.data().length)
                .put(parameters)
                .put(packet.data())
                .array();
        return new VideoPacket(VideoCodec.H264, data, packet.keyFrame(), null, false, StreamFormat.NONE);
    }
}
