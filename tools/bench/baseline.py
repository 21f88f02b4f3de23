"""The baseline: decode a video, run the model on every whole frame, and save the mask.

    python tools/bench/plain_loop.py VIDEO CARD OUT [--no-overlay]

It is written as someone would who wants it fast but simple: the card's INT8 model if it has one, at
the size that Saccade works at, on one thread. It needs a model that takes RGB in NCHW order at any
size and gives scores, and the packages numpy, onnxruntime and opencv-python-headless.
"""

import argparse
import json
import math
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from cv2.typing import MatLike

# These frames include ONNX Runtime's first allocations, and are not timed.
WARM_UP_FRAMES = 3


class Model:
    def __init__(self, card_file: Path) -> None:
        card = json.loads(card_file.read_text())
        self.area = math.prod(card.get("size", (480, 360)))
        self.mean = np.array(card["mean"], np.float32).reshape(1, 3, 1, 1)
        self.scale = 1 / np.array(card["std"], np.float32).reshape(1, 3, 1, 1)
        one_thread = onnxruntime.SessionOptions()
        one_thread.intra_op_num_threads = 1
        weights = card_file.parent / card.get("int8", card["onnx"])
        self.session = onnxruntime.InferenceSession(weights, one_thread)

    def labels(self, frame: MatLike) -> MatLike:
        """A class id for each pixel of a BGR frame."""
        height, width = frame.shape[:2]
        shrink = max(1, math.sqrt(width * height / self.area))
        size = round(width / shrink), round(height / shrink)
        planes = cv2.dnn.blobFromImage(
            cv2.resize(frame, size, interpolation=cv2.INTER_AREA), swapRB=True
        )
        feed = {self.session.get_inputs()[0].name: (planes - self.mean) * self.scale}
        scores = np.moveaxis(self.session.run(None, feed)[0][0], 0, -1)
        best: MatLike = np.argmax(cv2.resize(scores, size), axis=-1).astype(np.uint8)
        return cv2.resize(best, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


class Overlay:
    """A video of the frames, tinted by class."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.writer: cv2.VideoWriter | None = None
        self.colours = (np.arange(256).reshape(256, 1, 1) * [67, 151, 211]).astype(np.uint8)

    def add(self, frame: MatLike, labels: MatLike) -> None:
        if self.writer is None:
            mpeg4 = cv2.VideoWriter.fourcc(*"mp4v")
            self.writer = cv2.VideoWriter(str(self.file), mpeg4, 25, frame.shape[1::-1])
        tint = cv2.applyColorMap(labels, self.colours)
        self.writer.write(cv2.addWeighted(frame, 0.55, tint, 0.45, 0))


def frames_of(video: Path) -> Iterator[MatLike]:
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while True:
        found, frame = capture.read()
        if not found:
            return
        yield frame


def run(video: Path, card: Path, out: Path, overlay: bool, max_frames: int | None = None) -> float:
    """Writes OUT/masks, and returns the CPU milliseconds of this process for one warm frame."""
    cv2.setNumThreads(1)
    model = Model(card)
    (out / "masks").mkdir(parents=True)
    tinted = Overlay(out / "overlay.mp4") if overlay else None
    finished_at = []
    for number, frame in enumerate(frames_of(video)):
        if number == max_frames:
            break
        labels = model.labels(frame)
        cv2.imwrite(str(out / "masks" / f"{number:06}.png"), labels)
        if tinted:
            tinted.add(frame, labels)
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
    parser.add_argument("--no-overlay", action="store_true")
    options = parser.parse_args()
    cpu_ms = run(options.video, options.card, options.out, not options.no_overlay)
    print(f"{cpu_ms:.1f} ms of CPU a frame")


if __name__ == "__main__":
    main()
