"""Chooses how each tensor between two layers is stored in eight bits."""

from dataclasses import dataclass

import numpy as np

from .calibration import Statistics
from .graph import Graph, inputs_of
from .inputs import Tensor

# Each end of a range is tried at these fractions of the most extreme value that was seen.
RANGE_FRACTIONS = np.linspace(1, 0.2, 41)
# At 1, every channel would fill the 8 bits, with no room for pictures unlike the calibration's, and
# the weights would take the whole imbalance. 0.75 agreed with float better than 0.5 or 1 did.
EQUALISATION_EXPONENT = 0.75
# A channel that was nearly silent in calibration may not be so on other pictures.
MIN_RELATIVE_PEAK = 1 / 16


@dataclass(frozen=True)
class Encoding:
    """A byte b stands for (b - zero_point) * scale, times its channel's factor if there are any."""

    scale: float
    zero_point: int
    channel_factors: Tensor | None = None


def choose(statistics: Statistics, name: str, channel_factors: Tensor | None = None) -> Encoding:
    """The encoding with the least squared error. Zero is exact, as padding and ReLU need."""
    values = statistics.values[name].sample()
    if name in statistics.image_ranges:
        # A dim calibration video must not make daylight clip.
        low, high = statistics.image_ranges[name]
        return spanning(min(0.0, low, values.min()), max(0.0, high, values.max()), None)
    if channel_factors is not None:
        values = values / channel_factors[:, np.newaxis]
    lows = min(0.0, values.min()) * RANGE_FRACTIONS[:, np.newaxis]
    highs = max(0.0, values.max()) * RANGE_FRACTIONS[np.newaxis, :]
    rounding = np.count_nonzero(values) * ((highs - lows) / 255) ** 2 / 12
    errors = rounding + clipping_error(-values, -lows) + clipping_error(values, highs)
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    return spanning(lows[row, 0], highs[0, column], channel_factors)


def spanning(low: float, high: float, channel_factors: Tensor | None) -> Encoding:
    scale = float(np.float32(max(high - low, 1e-6) / 255))
    return Encoding(scale, round(float(-low / scale)), channel_factors)


def clipping_error(values: Tensor, limits: Tensor) -> Tensor:
    """For each limit, the sum of the squared amounts by which values exceed it."""
    large = values[values > limits.min()]
    errors = [np.square(np.maximum(large - limit, 0)).sum() for limit in limits.flat]
    return np.reshape(errors, limits.shape)


def equalise(graph: Graph, statistics: Statistics) -> dict[str, Tensor]:
    """Factors that give channels of small range finer steps, for the tensors that allow them.

    This is cross-layer equalisation (Nagel and others, 2019), extended to residual connections.
    """
    factors: dict[str, Tensor] = {}
    unstored = {node.input[0] for node in graph.nodes if graph.is_fused_activation(node)}
    for group in scalable_groups(graph, set(statistics.values)):
        peaks = [statistics.values[name].peaks for name in sorted(group - unstored)]
        # An addition may broadcast one channel over many.
        if len({len(each) for each in peaks}) == 1:
            relative = [
                np.maximum(each / max(each.max(), 1e-12), MIN_RELATIVE_PEAK) for each in peaks
            ]
            geometric_mean = np.exp(np.log(relative).mean(axis=0))
            factors.update(dict.fromkeys(group, geometric_mean**EQUALISATION_EXPONENT))
    return factors


def scalable_groups(graph: Graph, tensors: set[str]) -> set[frozenset[str]]:
    """Sets of tensors whose channels can be scaled together without changing the model's output.

    Addition, max pooling and ReLU pass a channel's factor through, so they join tensors into a set.
    Convolutions undo the factors in their weights. No other operator may touch the set.
    """
    group_of = {name: frozenset([name]) for name in tensors}
    fixed = {graph.output, graph.model.graph.input[0].name}
    for node in graph.nodes:
        if graph.is_convolution(node) or node.op_type == "Shape":
            continue
        fused = graph.is_fused_activation(node)
        names = [node.input[0], node.output[0]] if fused else [*inputs_of(node), *node.output]
        if (fused or node.op_type in ("Add", "MaxPool")) and tensors.issuperset(names):
            group = frozenset().union(*(group_of[name] for name in names))
            group_of.update(dict.fromkeys(group, group))
        else:
            fixed.update(names)
    # With factors from its own peaks, a capped ReLU's range stays under its cap.
    # With shared ones it may not.
    for node in graph.nodes:
        if node.op_type == "Clip" and len(group_of.get(node.output[0], ())) > 2:
            fixed.add(node.output[0])
    return {group for group in group_of.values() if not group & fixed}
