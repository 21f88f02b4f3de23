"""Runs the float model on sample inputs, and records what quantisation needs to know."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import onnx

from . import InputError
from .graph import Graph, Session, attributes
from .inputs import Tensor

# With 100 inputs, this gives about ten patches for each weight of a 3x3 filter on 256 channels.
PATCHES_PER_INPUT = 256
# With 100 inputs, a range is chosen from about a million values.
VALUES_PER_INPUT = 8192
# A covariance matrix for a 3x3 filter on 512 channels takes 85 MB. Larger filters get none.
MAX_COVARIANCE_SIDE = 4608


class PatchMoments:
    """The mean and covariance of the patches that one convolution's filters see, for each group."""

    def __init__(self, node: onnx.NodeProto, weights: Tensor) -> None:
        self.groups = attributes(node).get("group", 1)
        self.dilations = attributes(node).get("dilations", [1, 1])
        self.kernel = weights.shape[2:]
        side = weights[0].size
        self.count = 0
        self.sum = np.zeros((self.groups, side))
        self.products = (
            np.zeros((self.groups, side, side), np.float32) if side <= MAX_COVARIANCE_SIDE else None
        )

    def add(self, features: Tensor, random: np.random.Generator) -> None:
        """Takes patches at random places. What lies beyond the edge is zero."""
        rows, columns = (
            random.integers(length, size=(PATCHES_PER_INPUT, 1))
            + dilation * (np.arange(taps) - taps // 2)
            for length, taps, dilation in zip(
                features.shape[2:], self.kernel, self.dilations, strict=True
            )
        )
        rows, columns = rows[:, :, np.newaxis], columns[:, np.newaxis, :]
        inside_rows = rows.clip(0, features.shape[2] - 1)
        inside_columns = columns.clip(0, features.shape[3] - 1)
        inside = (rows == inside_rows) & (columns == inside_columns)
        patches = features[0][:, inside_rows, inside_columns] * inside
        # From channel, patch, row, column to group, weight, patch.
        patches = patches.transpose(0, 2, 3, 1).reshape(self.groups, -1, PATCHES_PER_INPUT)
        self.count += PATCHES_PER_INPUT
        self.sum += patches.sum(axis=2)
        if self.products is not None:
            self.products += patches @ patches.transpose(0, 2, 1)

    def mean(self) -> Tensor:
        return self.sum / self.count

    def covariance(self) -> Tensor | None:
        if self.products is None:
            return None
        mean = self.mean()
        covariance: Tensor = self.products / self.count - mean[:, :, None] * mean[:, None, :]
        return covariance


class ValueSample:
    """One tensor's values at random pixels, and the largest magnitude of each of its channels."""

    def __init__(self) -> None:
        self.pixels: list[Tensor] = []
        self.peaks: Tensor = np.zeros(1)

    def add(self, tensor: Tensor, random: np.random.Generator) -> None:
        if self.pixels and len(self.pixels[0]) != tensor.shape[1]:
            # Channels come last here, so this axis follows the input's size. Pool all values.
            self.pixels = [each.reshape(1, -1) for each in self.pixels]
            self.peaks = self.peaks.max(keepdims=True)
            tensor = tensor.reshape(1, 1, -1)
        channels = tensor[0].reshape(tensor.shape[1], -1)
        count = max(1, VALUES_PER_INPUT // len(channels))
        self.pixels.append(channels[:, random.integers(channels.shape[1], size=count)])
        self.peaks = np.maximum(self.peaks, np.abs(channels).max(axis=1))

    def sample(self) -> Tensor:
        """A row for each channel."""
        return np.concatenate(self.pixels, axis=1)


class FeatureMaps:
    """Runs a graph, and gives its float tensors that have a batch, a channel and two more axes."""

    def __init__(self, graph: Graph) -> None:
        self.input = graph.model.graph.input[0].name
        self.names = list(graph.writers)
        exposed = onnx.ModelProto()
        exposed.CopyFrom(graph.model)
        del exposed.graph.output[:]
        exposed.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, self.names))
        self.session = Session(exposed)

    def of(self, image: Tensor) -> dict[str, Tensor]:
        tensors = zip([self.input, *self.names], [image, *self.session.run(image)], strict=True)
        return {
            name: values
            for name, values in tensors
            if getattr(values, "ndim", 0) == 4 and values.dtype == np.float32 and values.size
        }


@dataclass
class Statistics:
    """By tensor name.

    `values` has every float tensor of four axes, and `patches` every convolution's output.
    `image_ranges` has the lowest and highest possible value of what comes before any convolution.
    """

    values: dict[str, ValueSample] = field(default_factory=dict)
    patches: dict[str, PatchMoments] = field(default_factory=dict)
    image_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)


def collect(
    graph: Graph, inputs: Iterable[Tensor], black_and_white: Tensor, random: np.random.Generator
) -> Statistics:
    if not graph.convolutions:
        raise InputError("the model has no float32 convolution, and only those are quantised")
    statistics = Statistics()
    for node in graph.convolutions:
        statistics.patches[node.output[0]] = PatchMoments(node, graph.constants[node.input[1]])

    feature_maps = FeatureMaps(graph)
    learned = graph.downstream_of(graph.convolutions)
    for name, values in feature_maps.of(black_and_white).items():
        if name not in learned:
            statistics.image_ranges[name] = (float(values.min()), float(values.max()))
    for image in inputs:
        tensors = feature_maps.of(image)
        for node in graph.convolutions:
            if not np.isfinite(tensors[node.output[0]]).all():
                raise InputError('the model gives NaN or infinity; check "mean" and "std"')
            statistics.patches[node.output[0]].add(tensors[node.input[0]], random)
        for name, values in tensors.items():
            statistics.values.setdefault(name, ValueSample()).add(values, random)
    return statistics
