"""Compares the INT8 model with the float one: their labels and their speed."""

import statistics
import time
from dataclasses import dataclass

import numpy as np

from . import InputError
from .graph import Session
from .inputs import InputFormat, Tensor
from .sources import Image, resize

MIN_TIMED_RUNS = 7
# On Windows a thread's CPU time advances in steps of 16 ms.
MIN_TIMED_SECONDS = 0.5
WINDOW = (192, 128)
# A smaller gain is within the noise of the timing, and not worth any change to the labels.
MIN_SPEED_UP = 1.1
# The share of pixels that must keep their label. Models that quantise well keep about 99%.
MIN_AGREEMENT = 0.97


@dataclass(frozen=True)
class Timing:
    size: tuple[int, int]
    float_ms: float
    int8_ms: float

    @property
    def speed_up(self) -> float:
        return self.float_ms / self.int8_ms


@dataclass(frozen=True)
class Report:
    """`agreement` is a share of pixels. The first timing is that of a whole frame."""

    frames: int
    agreement: float
    timings: list[Timing]

    def objections(self) -> list[str]:
        """Why the float model is the better choice. Empty if it is not."""
        objections = []
        if self.timings[0].speed_up < MIN_SPEED_UP:
            objections.append("it is not clearly faster on this CPU")
        if self.agreement < MIN_AGREEMENT:
            objections.append(f"it changes the label of {1 - self.agreement:.1%} of pixels")
        return objections

    def __str__(self) -> str:
        lines = [
            f"Agreement  {self.agreement:.2%} of pixels keep the float model's label, "
            f"on {self.frames} frame(s) that calibration did not see"
        ]
        lines += [
            f"Time       {each.size[0]}x{each.size[1]} on one core: float {each.float_ms:.1f} ms, "
            f"INT8 {each.int8_ms:.1f} ms ({each.speed_up:.2f} times the speed)"
            for each in self.timings
        ]
        return "\n".join(lines)


def compare(original: Session, int8: Session, form: InputFormat, frames: list[Image]) -> Report:
    agreement = statistics.fmean(
        float(np.mean(labels(original, form, frame) == labels(int8, form, frame)))
        for frame in frames
    )
    pictures = [frames[0]] if form.fixed else [frames[0], resize(frames[0], *WINDOW)]
    return Report(len(frames), agreement, [timing(original, int8, form, each) for each in pictures])


def labels(session: Session, form: InputFormat, frame: Image) -> Tensor:
    """Each pixel's class, from logits, probabilities, one sigmoid channel or ids."""
    output = np.squeeze(session.run(form.tensor(frame))[0])
    classes = form.card.classes
    if output.ndim == 2 and classes == 2:
        is_probability = output.min() >= 0 and output.max() <= 1.001
        return np.asarray(output > (0.5 if is_probability else 0))
    if output.ndim == 2:
        return output
    for axis in (0, 2) if form.planar else (2, 0):
        if output.ndim == 3 and output.shape[axis] == classes:
            return np.asarray(output.argmax(axis))
    raise InputError(f"the card names {classes} classes, but the model's output is {output.shape}")


def timing(original: Session, int8: Session, form: InputFormat, picture: Image) -> Timing:
    """Mean CPU times of runs that alternate, so that a busy machine affects both alike."""
    image = form.tensor(picture)
    seconds = {original: 0.0, int8: 0.0}
    for session in seconds:
        session.run(image)
    runs = 0
    while runs < MIN_TIMED_RUNS or sum(seconds.values()) < MIN_TIMED_SECONDS:
        for session in seconds:
            started = time.thread_time()
            session.run(image)
            seconds[session] += time.thread_time() - started
        runs += 1
    size = form.size_for(picture.shape[1], picture.shape[0])
    return Timing(size, 1000 * seconds[original] / runs, 1000 * seconds[int8] / runs)
