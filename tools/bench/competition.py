"""One busy live camera and seven quiet ones compete for one worker on one core. For Linux.

The cameras go through a real broker, ingest and processor, once at --budget auto, and once with
equal shares: a time budget of an eighth of the interval between frames. A skipped frame is scored
with its camera's last mask; the busy camera against its labels, and the quiet ones against the
plain model's masks. Each camera plays its frames forwards and backwards in turn.
"""

import argparse
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from measuring import (
    Confusion,
    Launcher,
    add_shared_options,
    back_and_forth,
    images_in,
    labelled_frames,
    link_frames,
    masks_in,
    segmented,
)

QUIET_CAMERAS = 7
START_LIMIT_S = 180
# The results are taken to be complete once none has come for this long.
SILENCE_S = 3
ROW = "{:<8} {:<6} {:>6} {:>8} {:>12} {:>8} {:>6} {:>7}"


@dataclass(frozen=True)
class Camera:
    name: str
    frames: Path
    truths: list[Path]


@dataclass
class Results:
    """One camera's timings records, and its masks by frame number."""

    records: list[bytes] = field(default_factory=list)
    masks: dict[int, bytes] = field(default_factory=dict)


def run_to_end(command: list[str]) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}")


@contextmanager
def service(command: list[str], log: Path, ready: str) -> Iterator[None]:
    """Starts a service, waits until it has printed `ready`, and ends it afterwards."""
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as run:
        try:
            deadline = time.monotonic() + START_LIMIT_S
            while ready not in log.read_text() and run.poll() is None:
                if time.monotonic() > deadline:
                    raise SystemExit(f"{' '.join(command)} did not start:\n{log.read_text()}")
                time.sleep(0.1)
            if run.poll() is None:
                yield
            if run.poll() is not None:
                raise SystemExit(f"{' '.join(command)} ended early:\n{log.read_text()}")
        finally:
            run.terminate()


def read_results(bootstrap: str, prefix: str) -> dict[str, Results]:
    """Reads all masks and timings records, by camera."""
    consumer = Consumer(
        {"bootstrap.servers": bootstrap, "group.id": "competition", "enable.auto.commit": False}
    )
    known = consumer.list_topics(timeout=10).topics
    consumer.assign(
        [
            TopicPartition(topic, partition, OFFSET_BEGINNING)
            for topic in (f"{prefix}.masks", f"{prefix}.timings")
            for partition in known[topic].partitions
        ]
    )
    results: dict[str, Results] = defaultdict(Results)
    while (record := consumer.poll(SILENCE_S)) is not None:
        if record.error():
            raise SystemExit(f"cannot read the results: {record.error()}")
        camera = results[(record.key() or b"").decode()]
        if record.topic() == f"{prefix}.masks":
            camera.masks[int(dict(record.headers() or [])["frame"] or 0)] = record.value() or b""
        else:
            camera.records.append(record.value() or b"")
    consumer.close()
    return results


class Competition:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.launcher = Launcher(options)
        self.other_cores = sorted(os.sched_getaffinity(0) - {options.core})
        self.count = round(options.seconds * options.fps)
        self.counted = range(round(options.warm_up * options.fps), self.count)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.busy = self.camera("busy", *labelled_frames(options.busy), start=0)
        images, masks = self.quiet_frames()
        # Each starts at another point of the clip, so that they do not all change at once.
        self.quiet = [
            self.camera(f"quiet-{n}", images, masks, start=2 * len(images) * n // QUIET_CAMERAS)
            for n in range(QUIET_CAMERAS)
        ]

    def camera(self, name: str, images: list[Path], truths: list[Path], start: int) -> Camera:
        order = back_and_forth(len(images), self.count, start)
        frames = link_frames(images, order, self.folder / name)
        return Camera(name, frames, [truths[index] for index in order])

    def quiet_frames(self) -> tuple[list[Path], list[Path]]:
        """The clip's first frames, as files that play at any rate, and their plain masks."""
        clip = self.folder / "clip"
        clip.mkdir()
        run_to_end(
            ["ffmpeg", "-nostdin", "-v", "error", "-i", str(self.options.quiet.absolute())]
            + ["-frames:v", str(self.options.quiet_frames), "-q:v", "2", str(clip / "%06d.jpg")]
        )
        run_to_end(
            self.launcher.command(
                *("run", clip, "--out", self.folder / "plain", "--no-viewer"),
                *("--budget", "full", "--no-reuse", "--no-polish", *self.launcher.model),
            )
        )
        masks = masks_in(self.folder / "plain" / "clip")
        return images_in(clip), [masks[frame] for frame in sorted(masks)]

    def compete(self, prefix: str, budget: str) -> dict[str, Results]:
        bootstrap = f"127.0.0.1:{self.port}"
        cluster = ("--bootstrap", bootstrap, "--prefix", prefix)
        processor = self.launcher.command(
            *("process", "--budget", budget, "--workers", 1, "--state", self.folder / "state"),
            *(*cluster, *self.launcher.model),
            cores=[self.options.core],
        )
        ingest = self.launcher.command(
            *("ingest", *(camera.frames for camera in [self.busy, *self.quiet])),
            *("--live", "--fps", self.options.fps, *cluster),
            cores=self.other_cores,
        )
        with service(processor, self.folder / f"{prefix}.log", ready="Processing"):
            run_to_end(ingest)
            return read_results(bootstrap, prefix)

    def figures(
        self, cameras: list[Camera], results: dict[str, Results], void: Sequence[int]
    ) -> list[object]:
        confusion = Confusion(void)
        totals_ms: list[float] = []
        longest_gap = 0
        for camera in cameras:
            confusion.add_frames(self.counted, camera.truths, results[camera.name].masks)
            timings = segmented(results[camera.name].records)
            done = [frame for frame in self.counted if frame in timings]
            totals_ms += [timings[frame].total_ms for frame in done]
            ends = [self.counted.start - 1, *done, self.counted.stop]
            longest_gap = max(
                longest_gap, *(after - before - 1 for before, after in pairwise(ends))
            )
        return [
            len(totals_ms),
            len(cameras) * len(self.counted) - len(totals_ms),
            longest_gap,
            f"{statistics.mean(totals_ms):.1f}" if totals_ms else "-",
            f"{confusion.miou():.2f}",
            f"{confusion.pixels_right():.2f}",
        ]

    def report(self) -> None:
        equal_share = f"{1000 / self.options.fps / (1 + QUIET_CAMERAS):.2f}ms"
        broker = self.launcher.command(
            "broker", "--port", self.port, "--data", self.folder / "data", cores=self.other_cores
        )
        headings = ("masks", "skipped", "longest gap", "mean ms", "mIoU", "global")
        print(ROW.format("budget", "group", *headings), flush=True)
        with service(broker, self.folder / "broker.log", ready="Broker ready"):
            for prefix, budget in (("auto", "auto"), ("equal", equal_share)):
                results = self.compete(prefix, budget)
                busy = self.figures([self.busy], results, self.options.void)
                print(ROW.format(budget, "busy", *busy))
                quiet = self.figures(self.quiet, results, void=())
                print(ROW.format(budget, "quiet", *quiet), flush=True)
        print("The longest gap is the most frames in a row that one camera skipped.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "busy", type=Path, help="a folder of labelled frames, as for `saccade eval`"
    )
    parser.add_argument("quiet", type=Path, help="a video from a fixed camera; FFmpeg reads it")
    parser.add_argument("--fps", type=float, default=15, help="frames a second, for each camera")
    parser.add_argument("--seconds", type=float, default=30, help="for each of the two budgets")
    parser.add_argument("--warm-up", type=float, default=12, help="seconds that are not counted")
    parser.add_argument("--quiet-frames", type=int, default=200, help="frames of the video to use")
    parser.add_argument("--core", type=int, default=0, help="the processor's; the rest avoid it")
    add_shared_options(parser)
    options = parser.parse_args()
    if options.warm_up < 0 or (options.seconds - options.warm_up) * options.fps < 2:
        parser.error("--seconds must leave some frames to count after --warm-up")
    with tempfile.TemporaryDirectory(prefix="competition-") as scratch:
        Competition(options, Path(scratch)).report()


if __name__ == "__main__":
    main()
