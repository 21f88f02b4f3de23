"""How good are the masks of the pictures that FFmpeg makes from video with lost data?

    python tools/bench/concealment.py CARD VIDEO...

Each video is encoded as a camera would, and damaged in several ways. The model sees whole pictures
of the damaged stream and of the clean one, and the script prints the share of pixels on which their
masks agree. It needs the packages of baseline.py.
"""

import argparse
import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from baseline import Model, frames_of
from cv2.typing import MatLike

WIDTH = 640
FRAMES = 130
SECOND_KEY_FRAME = 10
# Frame numbers, each with how far through a frame its hole starts.
LOSSES_AT = {15: 0.1, 24: 0.35, 33: 0.6}
# Masks are compared this many frames after the loss has ended.
DELAYS = (0, 5, 20, 60)
RTP_PAYLOAD_BYTES = 1400
ENCODERS = {
    "H.264": ("libx264", "x264-params", "bframes=0"),
    "H.264, B-frames": ("libx264", "x264-params", "bframes=2:b-adapt=0:b-pyramid=0"),
    "H.265": ("libx265", "x265-params", "bframes=0:open-gop=0:log-level=none:pools=none"),
}

# By frame number, in decoding order.
Stream = dict[int, bytes]


def encode(pictures: list[MatLike], encoder: str, option: str, settings: str) -> Stream:
    context = av.CodecContext.create(encoder, "w")
    assert isinstance(context, av.VideoCodecContext)
    context.height, context.width = pictures[0].shape[:2]
    context.pix_fmt = "yuv420p"
    context.thread_count = 1
    context.options = {
        "preset": "veryfast",
        "crf": "23",
        "forced-idr": "1",
        option: f"{settings}:keyint=999:scenecut=0:repeat-headers=1",
    }
    packets = []
    for number, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture.astype(np.uint8), format="bgr24")
        frame.pts = number
        if number == SECOND_KEY_FRAME:
            frame.pict_type = av.video.frame.PictureType.I
        packets += context.encode(frame)
    return {packet.pts or 0: bytes(packet) for packet in packets + context.encode(None)}


def decode(stream: Stream, encoder: str, wanted: set[int]) -> dict[int, MatLike]:
    context = av.CodecContext.create("h264" if encoder == "libx264" else "hevc", "r")
    assert isinstance(context, av.VideoCodecContext)
    context.thread_count = 1
    context.options = {"flags": "output_corrupt"}
    pictures: dict[int, MatLike] = {}
    for number, data in [*stream.items(), (0, b"")]:
        packet = av.Packet(data)
        packet.pts = number
        with contextlib.suppress(av.InvalidDataError):
            for frame in context.decode(packet if data else None):
                if frame.pts in wanted:
                    pictures[frame.pts] = frame.to_ndarray(format="bgr24")
    return pictures


def with_hole(stream: Stream, number: int, where: float) -> Stream:
    """The frame lacks an RTP packet's bytes, or a third of its own if that is less."""
    data = stream[number]
    start = int(len(data) * where)
    return stream | {number: data[:start] + data[start + min(RTP_PAYLOAD_BYTES, len(data) // 3) :]}


def without(stream: Stream, first: int, count: int) -> Stream:
    return {n: data for n, data in stream.items() if not first <= n < first + count}


def damaged(stream: Stream) -> Iterator[tuple[str, Stream, int]]:
    """Each kind of loss, with the first frame that can show it."""
    for at, where in LOSSES_AT.items():
        # With two B-frames between them, these are P-frames.
        at += (SECOND_KEY_FRAME - at) % 3
        yield "A hole in a frame", with_hole(stream, at, where), at
        holed = with_hole(stream, SECOND_KEY_FRAME, where)
        yield "A hole in a key frame", holed, SECOND_KEY_FRAME
        yield "A hole in the first one", without(holed, 0, SECOND_KEY_FRAME), SECOND_KEY_FRAME
        for count in (1, 4, 8, 15, 30):
            yield f"{count} lost in a row", without(stream, at, count), at + count
    for count in (4, 8):
        apart = [13 + 3 * i for i in range(count)]
        yield (
            f"{count} lost apart",
            {n: d for n, d in stream.items() if n not in apart},
            apart[-1] + 1,
        )
        holed = stream
        for number, where in zip(apart, itertools.cycle(LOSSES_AT.values())):
            holed = with_hole(holed, number, where)
        yield f"{count} holes apart", holed, apart[-1]
    yield "A lost key frame", without(stream, SECOND_KEY_FRAME, 1), SECOND_KEY_FRAME + 1


def measure(model: Model, video: Path, scores: dict[str, dict[str, list[float]]]) -> None:
    """Adds each compared frame's agreement, which is NaN if the decoder gave no picture."""
    pictures = [
        cv2.resize(
            frame.to_ndarray(format="bgr24"),
            (WIDTH, frame.height * WIDTH // frame.width // 2 * 2),
            interpolation=cv2.INTER_AREA,
        )
        for frame in itertools.islice(frames_of(video), FRAMES)
    ]
    for name, (encoder, option, settings) in ENCODERS.items():
        stream = encode(pictures, encoder, option, settings)
        cases = [(kind, s, {at + d for d in DELAYS}) for kind, s, at in damaged(stream)]
        clean = decode(stream, encoder, set().union(*(wanted for _, _, wanted in cases)))
        truth = {number: model.labels_of_bgr(picture) for number, picture in clean.items()}
        results = [(kind, decode(s, encoder, wanted), wanted) for kind, s, wanted in cases]
        results.append(("No loss, against the source", dict(enumerate(pictures)), cases[0][2]))
        for kind, decoded, wanted in results:
            scores[kind][name] += [
                np.mean(model.labels_of_bgr(decoded[n]) == truth[n]) if n in decoded else np.nan
                for n in wanted & truth.keys()
            ]


def cell(agreements: list[float]) -> str:
    """The mean, the tenth percentile, and the share of frames with no picture."""
    percent = 100 * np.array(agreements)
    missing = np.isnan(percent).mean()
    if missing == 1:
        return "none"
    text = f"{np.nanmean(percent):.1f} / {np.nanpercentile(percent, 10):.1f}"
    return text + (f" ({missing:.0%} none)" if missing else "")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("card", type=Path)
    parser.add_argument("videos", type=Path, nargs="+")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    model = Model(options.card)
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for video in options.videos:
        measure(model, video, scores)
    print("| Loss |", " | ".join(ENCODERS), "|")
    for kind, by_encoder in scores.items():
        print(f"| {kind} |", " | ".join(cell(by_encoder[name]) for name in ENCODERS), "|")


if __name__ == "__main__":
    main()
