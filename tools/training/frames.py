"""Labelled frames on disk, and the augmented crops that training draws from them."""

import io
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

IGNORE = 255
Pixels = NDArray[np.float32]
Labels = NDArray[np.uint8]


class Frames:
    """A folder of images, each with an index PNG of the same name in a folder of labels."""

    def __init__(self, images: Path, labels: Path, classes: int) -> None:
        self.images: list[Image.Image] = []
        self.labels: list[Labels] = []
        for path in sorted(images.iterdir()):
            ids = np.array(Image.open(labels / f"{path.stem}.png"), dtype=np.uint8)
            ids[ids >= classes] = IGNORE
            self.images.append(Image.open(path).convert("RGB"))
            self.labels.append(ids)
        if not self.images:
            raise ValueError(f"{images} holds no images")
        self.counts = np.stack(
            [np.bincount(ids.ravel(), minlength=256)[:classes] for ids in self.labels]
        )

    def shares(self) -> NDArray[np.float64]:
        """Each class's share of the labelled pixels."""
        return np.asarray(self.counts.sum(0) / self.counts.sum(), dtype=np.float64)

    def pick(self, rng: np.random.Generator) -> tuple[int, int]:
        """A frame and a pixel of it. Half are on a class drawn evenly, to show rare ones."""
        if rng.random() < 0.5:
            label = rng.choice(np.flatnonzero(self.counts.sum(0)))
            odds = np.sqrt(self.counts[:, label])
            index = int(rng.choice(len(odds), p=odds / odds.sum()))
            return index, int(rng.choice(np.flatnonzero(self.labels[index] == label)))
        index = int(rng.integers(len(self.images)))
        return index, int(rng.integers(self.labels[index].size))

    def crop(self, rng: np.random.Generator, height: int, width: int) -> tuple[Pixels, Labels]:
        """A crop at a random scale."""
        index, at = self.pick(rng)
        image = self.images[index]
        row, column = divmod(at, image.width)

        low, high = (0.4, 0.8) if rng.random() < 0.2 else (0.75, 1.6)
        scale = math.exp(rng.uniform(math.log(low), math.log(high)))
        stretch = math.exp(rng.uniform(-0.12, 0.12))
        span_x = min(width / (scale * stretch), image.width)
        span_y = min(height * stretch / scale, image.height)
        left = float(np.clip(column - span_x * rng.uniform(0.15, 0.85), 0, image.width - span_x))
        top = float(np.clip(row - span_y * rng.uniform(0.15, 0.85), 0, image.height - span_y))
        box = (left, top, min(left + span_x, image.width), min(top + span_y, image.height))
        size = (
            min(width, round(span_x * scale * stretch)),
            min(height, round(span_y * scale / stretch)),
        )
        picture = other_camera(image.resize(size, Image.Resampling.BILINEAR, box), rng)
        ids = np.array(Image.fromarray(self.labels[index]).resize(size, 0, box))
        if rng.random() < 0.5:
            picture, ids = picture[:, ::-1], ids[:, ::-1]

        pixels = np.full((height, width, 3), 114, np.float32)
        labels = np.full((height, width), IGNORE, np.uint8)
        pixels[: size[1], : size[0]] = picture
        labels[: size[1], : size[0]] = ids
        return pixels, labels


def other_camera(image: Image.Image, rng: np.random.Generator) -> Pixels:
    """Changes what differs between dashcams: focus, compression, exposure, colour and noise."""
    if rng.random() < 0.15:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.1)))
    if rng.random() < 0.2:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(rng.integers(25, 85)))
        image = Image.open(file)
    pixels = np.asarray(image, dtype=np.float32) / 255
    strength = 1.0 if rng.random() < 0.5 else 0.35
    gamma, saturation, contrast, gain = (
        math.exp(strength * rng.uniform(-reach, reach)) for reach in (0.45, 0.7, 0.3, 0.35)
    )
    pixels = pixels**gamma
    grey = pixels.mean(2, keepdims=True)
    pixels = grey + (pixels - grey) * saturation
    pixels = pixels.mean() + (pixels - pixels.mean()) * contrast
    pixels = pixels * (gain * np.exp(strength * rng.uniform(-0.1, 0.1, 3))).astype(np.float32)
    if rng.random() < 0.15:
        pixels += rng.standard_normal(pixels.shape, np.float32) * rng.uniform(0, 0.03)
    return np.asarray(np.clip(pixels, 0, 1) * 255, dtype=np.float32)
