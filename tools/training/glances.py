"""The second stage's crops: coarse and unevenly scaled, as probes are, and in harder light."""

import math

import numpy as np
import torch
from frames import IGNORE, Frames, Labels, Pixels, other_camera
from PIL import Image
from torch.nn import functional

COARSE_SHARE = 0.55


def glance(
    frames: Frames, rng: np.random.Generator, height: int, width: int
) -> tuple[Pixels, Labels]:
    """A crop whose scale may vary along each side, and which may lean as a wide lens makes it."""
    index, at = frames.pick(rng)
    image, ids = frames.images[index], frames.labels[index]
    row, column = divmod(at, image.width)
    coarse = rng.random() < COARSE_SHARE
    low, high = (0.3, 0.8) if coarse else (0.8, 1.6)
    scale = math.exp(rng.uniform(math.log(low), math.log(high)))
    stretch = math.exp(rng.uniform(-0.15, 0.15))
    unevenness = rng.uniform(0, 1.2) if rng.random() < (0.5 if coarse else 0.15) else 0.0
    x, y = np.meshgrid(
        places(rng, width, width / (scale * stretch), column, image.width, unevenness),
        places(rng, height, height * stretch / scale, row, image.height, unevenness),
    )
    if rng.random() < 0.2:
        lean, tilt = rng.uniform(-0.2, 0.2, 2)
        x, y = x + lean * (y - y.mean()), y + tilt * (x - x.mean())
    if rng.random() < 0.5:
        x, y = x[:, ::-1], y[:, ::-1]

    labels = ids[
        y.astype(int).clip(0, image.height - 1), x.astype(int).clip(0, image.width - 1)
    ].copy()
    labels[(x < 0) | (y < 0) | (x >= image.width) | (y >= image.height)] = IGNORE
    where = np.stack([x / image.width, y / image.height], -1) * 2 - 1
    # From fully averaged to plain bilinear sampling, since a probe may be either.
    reduction = min(1.0, max(scale, width / image.width) * rng.uniform(1.2, 2.5))
    picture = sample(image, reduction, where.astype(np.float32))
    if rng.random() < 0.2:
        picture = flatten_one_class(picture, labels, rng)
    pixels = other_camera(Image.fromarray(picture.astype(np.uint8)), rng)
    return (harder_light(pixels, rng) if rng.random() < 0.3 else pixels), labels


def places(
    rng: np.random.Generator, count: int, span: float, focus: int, side: int, unevenness: float
) -> Pixels:
    """Where along a side each of `count` pixels is taken: closest together near the focus."""
    span = min(span, side)
    start = float(np.clip(focus - span * rng.uniform(0.15, 0.85), 0, side - span))
    distance = (np.linspace(start, start + span, count) - focus) / (span * rng.uniform(0.15, 0.4))
    steps = np.exp(-unevenness * np.exp(-0.5 * distance**2))
    return np.asarray(start + span * (steps.cumsum() - steps / 2) / steps.sum(), dtype=np.float32)


def sample(image: Image.Image, reduction: float, where: Pixels) -> Pixels:
    """Takes the pixels at places from -1 to 1 across the image, after scaling it down."""
    size = (round(image.width * reduction), round(image.height * reduction))
    source = torch.from_numpy(np.array(image.resize(size, Image.Resampling.BOX)))
    taken = functional.grid_sample(
        source.permute(2, 0, 1)[None].float(),
        torch.from_numpy(where)[None],
        padding_mode="border",
        align_corners=False,
    )
    return np.asarray(taken[0].permute(1, 2, 0).numpy(), dtype=np.float32)


def flatten_one_class(pixels: Pixels, labels: Labels, rng: np.random.Generator) -> Pixels:
    """Takes most of the texture from a class drawn by area: other towns have blank walls."""
    inside = labels == labels.flat[rng.integers(labels.size)]
    mean = pixels[inside].mean(0)
    tinted = mean * np.exp(rng.uniform(-0.2, 0.4) + rng.uniform(-0.08, 0.08, 3))
    pixels[inside] = np.clip(tinted + (pixels[inside] - mean) * rng.uniform(0.03, 0.4), 0, 255)
    return pixels


def harder_light(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Adds a wrong white balance, deep or lifted shadows, and light that falls off to one side."""
    height, width, _ = pixels.shape
    warmth, tint = rng.uniform(-0.4, 0.4), rng.uniform(-0.12, 0.12)
    gamma = np.exp(rng.uniform(-0.3, 0.4) + np.array([warmth, tint, -warmth]) * 0.6)
    across, down = rng.uniform(-0.5, 0.5, 2)
    light = np.exp(np.linspace(-down, down, height)[:, None] + np.linspace(-across, across, width))
    # As a power, so that what is burnt out stays white.
    powers = light[..., None].astype(np.float32) ** 0.5 * gamma.astype(np.float32)
    return np.asarray(255 * (pixels / 255) ** powers, dtype=np.float32)
