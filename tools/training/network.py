"""The bundled network: ResNet-18 without its last stage, and a light decoder."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "resnet18.a1_in1k"
INPUT_MULTIPLE = 16
MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)


def block(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=padding, dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def double(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Detail(nn.Module):
    """Corrects logits at half the input's size from the first layer's edges. It starts at zero."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.edges = nn.Conv2d(64, 16, 1)
        self.meaning = nn.Conv2d(48, 16, 1)
        self.correction = nn.Conv2d(16, classes, 3, padding=1, bias=False)
        nn.init.zeros_(self.correction.weight)

    def forward(self, at2: Tensor, at4: Tensor) -> Tensor:
        correction: Tensor = self.correction((self.edges(at2) + double(self.meaning(at4))).relu())
        return correction


class Network(nn.Module):
    """Maps normalised RGB, with sides that are multiples of 16, to logits at 1/`stride` of it.

    Nothing pools over the whole input, so a window's answer depends little on where it was cut.
    """

    def __init__(self, classes: int, pretrained: bool) -> None:
        super().__init__()
        resnet = dict(timm.create_model(BACKBONE, pretrained=pretrained).named_children())
        # The early layers are frozen: their gradients would cost a third of a training step.
        self.early = nn.Sequential(
            *(resnet[name] for name in ("conv1", "bn1", "act1", "maxpool", "layer1"))
        ).requires_grad_(False)
        self.middle = resnet["layer2"]
        self.late = resnet["layer3"]
        self.narrow = block(256, 128, 1)
        self.near = block(128, 128, dilation=2)
        self.far = block(128, 128, dilation=4)
        self.top = block(128, 96, 1)
        self.skip8 = block(128, 96, 1)
        self.fuse8 = block(96, 48)
        self.skip4 = block(64, 48, 1)
        self.fuse4 = block(48, 48)
        self.head = nn.Conv2d(48, classes, 1)
        self.detail: Detail | None = None

    @property
    def stride(self) -> int:
        return 4 if self.detail is None else 2

    def add_detail(self) -> None:
        self.detail = self.detail or Detail(self.head.out_channels)

    def train(self, mode: bool = True) -> "Network":
        super().train(mode)
        self.early.eval()
        return self

    def forward(self, image: Tensor) -> Tensor:
        at2 = self.early[:3](image)
        at4 = self.early[3:](at2)
        at8 = self.middle(at4)
        at16 = self.narrow(self.late(at8))
        at16 = at16 + self.near(at16)
        at16 = at16 + self.far(at16)
        at8 = self.fuse8(double(self.top(at16)) + self.skip8(at8))
        at4 = self.fuse4(double(at8) + self.skip4(at4))
        logits: Tensor = self.head(at4)
        return logits if self.detail is None else double(logits) + self.detail(at2, at4)


def load(file: Path) -> Network:
    """The network whose weights either stage of training wrote."""
    weights = torch.load(file, weights_only=True)
    network = Network(len(weights["head.bias"]), pretrained=False)
    if "detail.correction.weight" in weights:
        network.add_detail()
    network.load_state_dict(weights)
    return network


class AnySize(nn.Module):
    """Pads the input and trims the output, so that the exported graph takes any size."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        height, width = image.shape[2], image.shape[3]
        bottom = (INPUT_MULTIPLE - height % INPUT_MULTIPLE) % INPUT_MULTIPLE
        right = (INPUT_MULTIPLE - width % INPUT_MULTIPLE) % INPUT_MULTIPLE
        logits: Tensor = self.network(functional.pad(image, (0, right, 0, bottom)))
        stride = self.network.stride
        return logits[:, :, : (height + stride - 1) // stride, : (width + stride - 1) // stride]


def normalise(images: Tensor) -> Tensor:
    """Takes RGB from 0 to 255 as batch, height, width, channel."""
    return ((images - torch.tensor(MEAN)) / torch.tensor(STD)).permute(0, 3, 1, 2)
