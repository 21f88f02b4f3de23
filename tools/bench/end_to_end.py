"""Measures the CPU of the whole pipeline for each service, beside a plain loop on the same video.

    python tools/bench/end_to_end.py drive.mp4
    python tools/bench/end_to_end.py door.mp4 --no-overlay --separate
    python tools/bench/end_to_end.py door.mp4 --cameras 12 --fps 5

The first third of a recording, or of the time for which cameras play, is warm-up, and not counted.
It runs on Linux, with the packages numpy, pillow, onnxruntime and opencv-python-headless. --cameras
needs the programs ffmpeg and mediamtx.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import plain_loop
import service_cpu
from deployment import Deployment
from measuring import Launcher, masks_in, quantile, read_labels

ROOT = Path(__file__).resolve().parents[2]
BUNDLED_CARD = ROOT / "lib/models/src/main/resources/dev/saccade/engine/model/street.json"
MIN_FRAMES = 300
# The measurement ends this many frames early, while every service is still at work.
UNMEASURED_LAST_FRAMES = 100
# The plain loop's cost hardly changes from frame to frame, so it gets only this many.
PLAIN_FRAMES = 200


@dataclass(frozen=True)
class Sample:
    """The services' CPU milliseconds at one moment, and the masks that had been written."""

    cpu_ms: dict[str, float]
    masks: int
    seconds: float

    @staticmethod
    def of(deployment: Deployment) -> "Sample":
        masks = sum(1 for _ in deployment.out.glob("**/masks/*.png"))
        return Sample(service_cpu.cpu_ms(deployment.pids), masks, time.monotonic())


def print_cpu(start: Sample, end: Sample) -> float:
    """Prints each service's CPU for one mask, and returns their sum."""
    masks = end.masks - start.masks
    each = {name: (cpu_ms - start.cpu_ms[name]) / masks for name, cpu_ms in end.cpu_ms.items()}
    total = sum(each.values())
    print(f"CPU ms for each of {masks} masks")
    for name, cpu_ms in [*each.items(), ("all", total)]:
        print(f"  {name:<16}{cpu_ms:7.1f}")
    return total


def agreement(ours: Path, plain: Path) -> float:
    """The percentage of pixels with the same class, on every fifth of the plain loop's frames."""
    given = masks_in(ours)
    shares = [
        np.mean(read_labels(file) == read_labels(given[frame]))
        for frame, file in masks_in(plain).items()
        if frame % 5 == 0
    ]
    return 100 * float(np.mean(shares))


def measure_recording(options: argparse.Namespace, launcher: Launcher, folder: Path) -> None:
    frames = int(cv2.VideoCapture(str(options.video)).get(cv2.CAP_PROP_FRAME_COUNT))
    if frames < MIN_FRAMES:
        raise SystemExit(f"{options.video} must be a video of {MIN_FRAMES} frames or more")
    masks = folder / "out/camera/masks"
    sizes: Counter[str] = Counter()
    with Deployment(launcher, folder) as deployment:

        def reach(frame: int, interval_s: float = 0.05) -> None:
            deployment.wait_for(f"mask {frame}", (masks / f"{frame:06}.png").exists, interval_s)

        started = time.monotonic()
        # As far ahead as `run` keeps it, so that ingest is measured too, and has not already ended.
        ahead = ["--ahead", 64] if options.separate else []
        source = [options.video, "--camera", "camera", *ahead, *options.format]
        deployment.start_saccade(source, options.output, options.separate)
        reach(0, 0.01)
        print(f"First mask after {time.monotonic() - started:.1f} s")
        for frame in range(0, frames // 3, 50):
            reach(frame)
        reach(frames // 3)
        start = Sample.of(deployment)
        for frame in range(frames // 3, frames - UNMEASURED_LAST_FRAMES, 50):
            reach(frame)
        reach(frames - UNMEASURED_LAST_FRAMES)
        end = Sample.of(deployment)
        # Ingest ends with its source.
        deployment.processes.pop("ingest", None)
        # `run` removes its broker's files when it ends, so they are read until the last mask.
        while not (masks / f"{frames - 1:06}.png").exists():
            sizes |= service_cpu.topic_bytes(folder)
            time.sleep(0.05)
        sizes |= service_cpu.topic_bytes(folder)
    total_ms = print_cpu(start, end)

    card = options.plain_model or Path(options.model or BUNDLED_CARD)
    plain = folder / "plain"
    plain_ms = plain_loop.run(options.video, card, plain, not options.no_overlay, PLAIN_FRAMES)
    print(f"  {'plain loop':<16}{plain_ms:7.1f}")
    print(f"Saccade takes {total_ms / plain_ms:.2f} of the plain loop's CPU")
    print(f"Their masks agree on {agreement(masks.parent, plain):.1f}% of pixels")
    video_bytes = options.video.stat().st_size
    print("Bytes, over the video's")
    for topic, size in [*sizes.most_common(4), ("all topics", sizes.total())]:
        print(f"  {topic:<38}{size / video_bytes:5.2f}")


def measure_cameras(options: argparse.Namespace, launcher: Launcher, folder: Path) -> None:
    with Deployment(launcher, folder) as deployment:
        addresses = deployment.start_cameras(options.video, options.cameras)
        source = [*addresses, "--fps", options.fps, *options.format]
        deployment.start_saccade(source, options.output, options.separate)

        def timings_files() -> list[Path]:
            return list(deployment.out.glob("*/*/timings.jsonl"))

        deployment.wait_for(
            "every camera's masks",
            lambda: len({file.parent.parent for file in timings_files()}) == options.cameras,
        )
        time.sleep(options.seconds / 3)
        start = Sample.of(deployment)
        warm_up = {file: file.read_bytes().count(b"\n") for file in timings_files()}
        time.sleep(options.seconds * 2 / 3)
        end = Sample.of(deployment)
        records = [
            json.loads(line)
            for file in timings_files()
            for line in file.read_bytes().split(b"\n")[warm_up.get(file, 0) : -1]
        ]
    total_ms = print_cpu(start, end)
    seconds = end.seconds - start.seconds
    masks = [record for record in records if record["status"] == "segmented"]
    latencies = [record["latency_ms"] for record in masks]
    print(f"Saccade uses {total_ms * (end.masks - start.masks) / seconds / 1000:.2f} cores")
    print(
        f"{100 * len(masks) / len(records):.1f}% of the selected frames have masks:"
        f" {len(masks) / seconds / options.cameras:.2f} a second for each camera"
    )
    print(
        f"Publish to mask: p50 {quantile(latencies, 0.5):.0f} ms,"
        f" p99 {quantile(latencies, 0.99):.0f} ms"
    )
    late = [r for r in masks if r["budget_ms"] is not None and r["total_ms"] > r["budget_ms"]]
    print(f"{100 - 100 * len(late) / len(masks):.1f}% of the masks kept their budget")
    observed = float(np.mean([record["observed"] for record in masks]))
    print(f"The network saw {100 * observed:.1f}% of a whole-frame run's pixels for each mask")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--no-overlay", action="store_true")
    parser.add_argument("--separate", action="store_true", help="a process for each service")
    parser.add_argument("--frame-format", choices=["auto", "jpeg"], default="auto")
    parser.add_argument("--cameras", type=int, help="play the video as so many RTSP cameras")
    parser.add_argument("--fps", type=float, default=5, help="masks a second for each camera")
    parser.add_argument("--seconds", type=float, default=90, help="how long the cameras play")
    parser.add_argument("--model", help="a model card (default: the bundled model)")
    parser.add_argument("--plain-model", type=Path, help="another card for the plain loop")
    parser.add_argument("--saccade", default=str(ROOT / "saccade"))
    options = parser.parse_args()
    if not options.video.is_file():
        raise SystemExit(f"there is no file at {options.video}")
    options.output = ["--no-overlay"] if options.no_overlay else []
    options.format = ["--frame-format", options.frame_format]
    with tempfile.TemporaryDirectory() as folder:
        measure = measure_cameras if options.cameras else measure_recording
        measure(options, Launcher(options), Path(folder))


if __name__ == "__main__":
    main()
