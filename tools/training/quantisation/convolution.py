"""Writes an integer convolution in a form that ONNX Runtime's fastest kernel takes.

That kernel (MlasConvSym) needs input channels in multiples of 4, and at least 16 output channels
in multiples of 8. Other shapes are unfolded into a matrix first, which takes up to twice as
long. Both rearrangements here leave every sum as it was.
"""

from typing import Any

import numpy as np

from .activations import Encoding
from .inputs import Tensor
from .weights import IntegerFilters
from .writer import GraphWriter

INPUT_CHANNEL_MULTIPLE = 4
OUTPUT_CHANNEL_MULTIPLE = 8
MIN_OUTPUT_CHANNELS = 16
TO_THE_END = 1 << 62


def write(
    writer: GraphWriter,
    tensor: str,
    filters: IntegerFilters,
    options: dict[str, Any],
    source: Encoding,
    target: Encoding,
) -> str:
    """Returns the name of the output. `options` are the attributes of the float convolution."""
    weights = filters.weights
    channels = len(weights)
    dense = options.get("group", 1) == 1
    explicit_padding = options.get("auto_pad", b"NOTSET") == b"NOTSET"
    if dense and explicit_padding and weights.shape[1] == 3 and weights.shape[2] > 1:
        tensor, weights, options = stack_rows(writer, tensor, weights, options, source)
    extra = 0
    if dense and weights.shape[1] % INPUT_CHANNEL_MULTIPLE == 0:
        extra = max(MIN_OUTPUT_CHANNELS - channels, -channels % OUTPUT_CHANNEL_MULTIPLE)
    inputs = [
        tensor,
        *parameters(writer, source),
        writer.constant(np.pad(weights, [(0, extra), (0, 0), (0, 0), (0, 0)]), np.int8),
        writer.constant(np.pad(filters.scales, (0, extra), mode="edge"), np.float32),
        writer.constant(0, np.int8),
        *parameters(writer, target),
        writer.constant(np.pad(filters.bias, (0, extra)), np.int32),
    ]
    output = writer.add("QLinearConv", inputs, **options)
    return writer.slice(output, axis=1, start=0, end=channels) if extra else output


def stack_rows(
    writer: GraphWriter, image: str, weights: Tensor, options: dict[str, Any], source: Encoding
) -> tuple[str, Tensor, dict[str, Any]]:
    """Turns the rows of a filter on three channels into channels of a filter that is one row high.

    Each row of the filter gets its own copy of the image, shifted to that row. Further copies, with
    weights of zero, make up a multiple of four channels.
    """
    outputs, _, height, width = weights.shape
    top, left, bottom, right = options.get("pads", [0, 0, 0, 0])
    row_stride, column_stride = options.get("strides", [1, 1])
    row_dilation, column_dilation = options.get("dilations", [1, 1])
    padding = writer.constant([0, 0, top, 0, 0, 0, bottom, 0])
    padded = writer.add("Pad", [image, padding, writer.constant(source.zero_point, np.uint8)])
    copies = [
        writer.slice(
            padded,
            axis=2,
            start=row * row_dilation,
            end=(row + 1 - height) * row_dilation or TO_THE_END,
            step=row_stride,
        )
        for row in range(height)
    ]
    extra = -height % INPUT_CHANNEL_MULTIPLE
    stacked = writer.add("Concat", copies + copies[:1] * extra, axis=1)
    by_row = np.pad(weights.transpose(0, 2, 1, 3), [(0, 0), (0, extra), (0, 0), (0, 0)])
    return (
        stacked,
        by_row.reshape(outputs, -1, 1, width),
        {
            "pads": [0, left, 0, right],
            "strides": [1, column_stride],
            "dilations": [1, column_dilation],
        },
    )


def parameters(writer: GraphWriter, encoding: Encoding) -> list[str]:
    """The scale and zero point, as a quantised operator takes them."""
    return [
        writer.constant(encoding.scale, np.float32),
        writer.constant(encoding.zero_point, np.uint8),
    ]
