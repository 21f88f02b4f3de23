"""Measures accuracy, time and CPU through the real `saccade run`, cold and warm. For Linux.

A folder of labelled frames is played several times as one recording. Options that this script does
not know, such as --budget 8ms, are passed to `saccade run`.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measuring import (
    Confusion,
    Launcher,
    Timing,
    add_shared_options,
    back_and_forth,
    labelled_frames,
    link_frames,
    masks_in,
    quantile,
    segmented,
)

COLD_FRAMES = 100
POLL_S = 0.05
ROW = "{:<16} {:>6} {:>7} {:>6} {:>8} {:>8} {:>7} {:>7}"


@dataclass(frozen=True)
class Progress:
    """The CPU time that had been spent when this many frames' results had been written."""

    frames: int
    cpu_s: float


def tree_cpu_s(root: int) -> float:
    """The CPU time so far of a process and all its descendants, living or waited for."""
    children: dict[int, list[int]] = {}
    ticks: dict[int, int] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            # After the command's name, field 1 is the parent, and 11 to 14 are CPU times.
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue  # It has just ended.
        children.setdefault(int(fields[1]), []).append(int(stat.parent.name))
        ticks[int(stat.parent.name)] = sum(map(int, fields[11:15]))

    def total(process: int) -> int:
        return ticks.get(process, 0) + sum(map(total, children.get(process, [])))

    return total(root) / os.sysconf("SC_CLK_TCK")


def watch(command: list[str], timings: Path, log: Path) -> list[Progress]:
    """Runs the command, and notes its CPU time whenever more results have been written."""
    progress: list[Progress] = []
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as run:
        try:
            while run.poll() is None:
                frames = timings.read_bytes().count(b"\n") if timings.exists() else 0
                if frames > (progress[-1].frames if progress else 0):
                    progress.append(Progress(frames, tree_cpu_s(run.pid)))
                time.sleep(POLL_S)
        finally:
            run.terminate()
    if run.returncode != 0:
        raise SystemExit(f"saccade run exited with {run.returncode}:\n{log.read_text()}")
    return progress


def cpu_ms_a_frame(progress: list[Progress], frames: range) -> str:
    """Results are written in batches, so this takes the whole batches within the frames."""
    within = [point for point in progress if frames.start <= point.frames <= frames.stop]
    if len(within) < 2:
        return "-"
    first, last = within[0], within[-1]
    return f"{1000 * (last.cpu_s - first.cpu_s) / (last.frames - first.frames):.1f}"


def time_cells(timings: list[Timing]) -> list[str]:
    """The share on time, and the mean and p99 of total_ms."""
    if not timings:
        return ["-", "-", "-"]
    totals = [timing.total_ms for timing in timings]
    met = [timing.total_ms <= timing.budget_ms for timing in timings if timing.budget_ms]
    on_time = f"{100 * statistics.mean(met):.1f}%" if met else "-"
    return [on_time, f"{statistics.mean(totals):.1f}", f"{quantile(totals, 0.99):.1f}"]


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("frames", type=Path, help="as for `saccade eval`; give it first")
    parser.add_argument("--plays", type=int, default=6, help="how many times the folder is played")
    parser.add_argument(
        "--back-and-forth",
        action="store_true",
        help="play every second time backwards, so that there is no cut between plays",
    )
    parser.add_argument("--core", type=int, help="pin the whole command to this core")
    add_shared_options(parser)
    options, run_options = parser.parse_known_args()

    images, labels = labelled_frames(options.frames)
    count = options.plays * len(images)
    if count <= COLD_FRAMES:
        parser.error(
            f"{options.plays} plays are {count} frames; more than {COLD_FRAMES} are needed"
        )
    order = (
        back_and_forth(len(images), count)
        if options.back_and_forth
        else [frame % len(images) for frame in range(count)]
    )
    launcher = Launcher(options)
    with tempfile.TemporaryDirectory(prefix="through-run-") as scratch:
        folder = Path(scratch)
        results = folder / "out" / "camera"
        command = launcher.command(
            *("run", link_frames(images, order, folder / "camera"), "--out", folder / "out"),
            *("--no-viewer", *launcher.model, *run_options),
            cores=[] if options.core is None else [options.core],
        )
        cpu_before_s = children_cpu_s()
        progress = watch(command, results / "timings.jsonl", folder / "log")
        cpu_s = children_cpu_s() - cpu_before_s

        timings = segmented((results / "timings.jsonl").read_text().splitlines())
        print(ROW.format("", "frames", "skipped", "mIoU", "on time", "mean ms", "p99 ms", "CPU ms"))
        parts = {f"first {COLD_FRAMES}": range(COLD_FRAMES), "warm rest": range(COLD_FRAMES, count)}
        for name, frames in parts.items():
            confusion = Confusion(options.void)
            confusion.add_frames(frames, [labels[index] for index in order], masks_in(results))
            done = [timings[frame] for frame in frames if frame in timings]
            counts = [len(frames), len(frames) - len(done)]
            figures = [f"{confusion.miou():.2f}", *time_cells(done)]
            print(ROW.format(name, *counts, *figures, cpu_ms_a_frame(progress, frames)))
    print("Times are total_ms, which is the engine's. CPU is that of every process and thread.")
    if progress:
        print(
            f"CPU in all: {cpu_s:.1f} s, of which {progress[0].cpu_s:.1f} s before the first mask."
        )


if __name__ == "__main__":
    main()
