"""Turns frames into the tensors that Saccade would give the model: whole frames and windows."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from . import InputError
from .card import Card
from .sources import Image, resize

Tensor = NDArray[Any]

# The coarsest stride in common use, so nearly every model takes sides that are multiples of it.
SIDE_MULTIPLE = 32
# The engine's smallest window.
MIN_SIDE = 96


class InputFormat:
    """How a graph takes its image."""

    def __init__(self, model: onnx.ModelProto, card: Card) -> None:
        constants = {constant.name for constant in model.graph.initializer}
        inputs = [each for each in model.graph.input if each.name not in constants]
        if len(inputs) != 1:
            raise InputError(f"the model must take one image, but takes {len(inputs)} inputs")
        tensor = inputs[0].type.tensor_type
        shape = [axis.dim_value for axis in tensor.shape.dim]
        if len(shape) != 4 or 3 not in (shape[1], shape[3]):
            raise InputError("the model must take one image of three channels, as NCHW or NHWC")
        if tensor.elem_type not in (onnx.TensorProto.FLOAT, onnx.TensorProto.UINT8):
            raise InputError("the model's input must be float32 or uint8; export it in float32")
        self.card = card
        self.type = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        self.planar = shape[1] == 3
        height, width = shape[2:] if self.planar else shape[1:3]
        self.fixed = (width, height) if min(width, height) > 0 else None

    def size_for(self, width: float, height: float) -> tuple[int, int]:
        """The nearest width and height that the model takes."""
        columns, rows = (
            max(MIN_SIDE, round(side / SIDE_MULTIPLE) * SIDE_MULTIPLE) for side in (width, height)
        )
        return self.fixed or (columns, rows)

    def tensor(self, image: Image, scale: float = 1) -> Tensor:
        pixels = resize(image, *self.size_for(scale * image.shape[1], scale * image.shape[0]))
        values = ((pixels[..., ::-1] if self.card.rgb else pixels) - np.array(self.card.mean)) / (
            self.card.std
        )
        return np.ascontiguousarray(
            (values.transpose(2, 0, 1) if self.planar else values)[np.newaxis], self.type
        )

    def black_and_white(self) -> Tensor:
        """An image that holds the lowest and the highest value of every channel."""
        image = np.zeros((256, 256, 3), np.uint8)
        image[128:] = 255
        return self.tensor(image)

    def window(self, frame: Image, random: np.random.Generator) -> Tensor:
        """A random part of the frame at a random scale, as the engine's probes are."""
        height, width = (max(1, int(side * random.uniform(0.3, 1))) for side in frame.shape[:2])
        top = random.integers(frame.shape[0] - height + 1)
        left = random.integers(frame.shape[1] - width + 1)
        part = frame[top : top + height, left : left + width]
        mirrored = self.card.mirror and random.random() < 0.5
        return self.tensor(part[:, ::-1] if mirrored else part, random.uniform(0.5, 1))
