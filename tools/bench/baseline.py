"""The baseline: a tuned script that decodes a video, runs the model and saves each mask.

    python tools/bench/baseline.py VIDEO CARD OUT [--every N] [--gate] [--pixels N] [--overlay]

It takes every cheap saving that we know of. FFmpeg scales the frame straight from YUV, the card's
INT8 model runs on one thread, only the classes that are present are upsampled, and the PNG is
run-length coded. A frame that --every or --gate leaves out gets the last mask's bytes again.

It needs a model that takes RGB in NCHW order at any size and gives scores, and the packages av,
numpy, onnxruntime and opencv-python-headless. It takes frames as they are stored, so the video must
be upright, with square pixels.
"""

import argparse
import itertools
import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from av.video.reformatter import VideoReformatter
from cv2.typing import MatLike

# These frames include ONNX Runtime's first allocations, and are not timed.
WARM_UP_FRAMES = 4
INPUT_MULTIPLE = 16
OVERLAY_WIDTH = 960
FAST_PNG = (cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE)


@dataclass(frozen=True)
class Options:
    every: int = 1
    gate: bool = False
    # The most that the model is shown; by default the card's size.
    pixels: int | None = None
    overlay: bool = False

    @staticmethod
    def add_to(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--every", type=int, default=1, help="run on one frame in so many")
        parser.add_argument("--gate", action="store_true", help="leave out frames with no motion")
        parser.add_argument("--pixels", type=int, help="the model's input (default: the card's)")

    @staticmethod
    def of(given: argparse.Namespace, overlay: bool = False) -> "Options":
        if given.every < 1 or (given.pixels is not None and given.pixels < 4096):
            raise SystemExit("--every must be at least 1, and --pixels at least 4096")
        return Options(given.every, given.gate, given.pixels, overlay)


class Model:
    def __init__(self, card_file: Path, pixels: int | None = None) -> None:
        card = json.loads(card_file.read_text())
        self.pixels = pixels or math.prod(card.get("size", (480, 360)))
        # For each channel, what each byte becomes.
        self.tables = [
            (np.arange(256, dtype=np.float32) - mean) / np.float32(std)
            for mean, std in zip(card["mean"], card["std"], strict=True)
        ]
        one_thread = onnxruntime.SessionOptions()
        one_thread.intra_op_num_threads = 1
        weights = card_file.parent / card.get("int8", card["onnx"])
        self.session = onnxruntime.InferenceSession(weights, one_thread)

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        step = INPUT_MULTIPLE * max(1, math.sqrt(width * height / self.pixels))
        return INPUT_MULTIPLE * round(width / step), INPUT_MULTIPLE * round(height / step)

    def labels(self, rgb: MatLike) -> MatLike:
        """A class id for each pixel of a picture of the input size."""
        height, width = rgb.shape[:2]
        batch = np.empty((1, 3, height, width), np.float32)
        for plane, table, target in zip(cv2.split(rgb), self.tables, batch[0], strict=True):
            cv2.LUT(plane, table, dst=target)
        scores = self.session.run(None, {self.session.get_inputs()[0].name: batch})[0][0]
        sample = scores[:, ::2, ::2]
        present = np.flatnonzero((sample == sample.max(axis=0)).any(axis=(1, 2)))
        labels = np.zeros((height, width), np.uint8)
        highest: MatLike = np.full((height, width), -np.inf, np.float32)
        for label in present:
            upsampled = cv2.resize(scores[label], (width, height))
            # Classes come in rising order, so the greater id is the later winner.
            np.maximum(labels, (upsampled > highest) * np.uint8(label), out=labels)
            cv2.max(highest, upsampled, dst=highest)
        return labels

    def labels_of_bgr(self, bgr: MatLike) -> MatLike:
        """The same for an OpenCV picture of any size, at the input size."""
        size = self.input_size(bgr.shape[1], bgr.shape[0])
        scaled = cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)
        return self.labels(cv2.cvtColor(scaled, cv2.COLOR_BGR2RGB))


class MotionGate:
    """Lets a picture through if it differs from the last one that it let through."""

    SHRINK = 4
    NOISE_LEVELS = 12
    MAX_STILL_SAMPLES = 12

    def __init__(self) -> None:
        self.passed: MatLike | None = None

    def passes(self, picture: MatLike) -> bool:
        size = picture.shape[1] // self.SHRINK, picture.shape[0] // self.SHRINK
        thumbnail = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        if self.passed is not None:
            changed = cv2.absdiff(thumbnail, self.passed) > self.NOISE_LEVELS
            if np.count_nonzero(changed) <= self.MAX_STILL_SAMPLES:
                return False
        self.passed = thumbnail
        return True


class Overlay:
    """A video of the frames, tinted by class, at the width of Saccade's."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.scaler = VideoReformatter()
        self.writer: cv2.VideoWriter | None = None
        self.colours = (np.arange(256).reshape(256, 1, 1) * [67, 151, 211]).astype(np.uint8)

    def add(self, frame: av.VideoFrame, labels: MatLike) -> None:
        width = min(OVERLAY_WIDTH, frame.width)
        size = width, frame.height * width // frame.width // 2 * 2
        if self.writer is None:
            self.writer = cv2.VideoWriter(str(self.file), cv2.VideoWriter.fourcc(*"mp4v"), 25, size)
        picture = self.scaler.reformat(frame, *size, "bgr24", threads=1).to_ndarray()
        scaled = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST)
        tint = cv2.applyColorMap(scaled, self.colours)
        self.writer.write(cv2.addWeighted(picture, 0.55, tint, 0.45, 0))


def frames_of(video: Path) -> Iterator[av.VideoFrame]:
    with av.open(video) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        for frame in container.decode(stream):
            if frame.rotation or (stream.sample_aspect_ratio or 1) != 1:
                raise SystemExit(
                    f"{video} is stored turned or stretched, so its masks would be too"
                )
            yield frame


def run(video: Path, card: Path, out: Path, options: Options, frames: int | None = None) -> float:
    """Writes OUT/masks, and returns the CPU milliseconds of this process for one warm frame."""
    cv2.setNumThreads(1)
    model, scaler, gate = Model(card, options.pixels), VideoReformatter(), MotionGate()
    (out / "masks").mkdir(parents=True)
    overlay = Overlay(out / "overlay.mp4") if options.overlay else None
    finished_at = []
    for number, frame in enumerate(itertools.islice(frames_of(video), frames)):
        if number % options.every == 0:
            size = model.input_size(frame.width, frame.height)
            scaled = scaler.reformat(frame, *size, "rgb24", interpolation="AREA", threads=1)
            rgb = scaled.to_ndarray()
            if not options.gate or gate.passes(rgb):
                labels = model.labels(rgb)
                whole = frame.width, frame.height
                mask = cv2.resize(labels, whole, interpolation=cv2.INTER_NEAREST_EXACT)
                png = cv2.imencode(".png", mask, FAST_PNG)[1].tobytes()
        (out / "masks" / f"{number:06}.png").write_bytes(png)
        if overlay:
            overlay.add(frame, labels)
        finished_at.append(time.process_time())
    warm = finished_at[WARM_UP_FRAMES:]
    if len(warm) < 2:
        raise SystemExit(f"{video} gave only {len(finished_at)} frames")
    return 1000 * (warm[-1] - warm[0]) / (len(warm) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("card", type=Path)
    parser.add_argument("out", type=Path)
    Options.add_to(parser)
    parser.add_argument("--overlay", action="store_true", help="also write an MPEG-4 overlay")
    given = parser.parse_args()
    for file in given.video, given.card:
        if not file.is_file():
            parser.error(f"there is no file at {file}")
    if (given.out / "masks").exists():
        parser.error(f"{given.out} already has masks")
    cpu_ms = run(given.video, given.card, given.out, Options.of(given, given.overlay))
    print(f"{cpu_ms:.1f} ms of CPU a frame")


if __name__ == "__main__":
    main()
