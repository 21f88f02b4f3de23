"""Takes evenly spaced frames from videos and folders of images."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from . import InputError

Image = NDArray[np.uint8]
"""Height, width, and blue, green and red."""

Item = TypeVar("Item")

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
MIN_FRAMES = 4
# A video is decoded from its start, so this bounds the time that takes: ten minutes at 30 Hz.
MAX_VIDEO_FRAMES = 18_000


def read(source: Path, count: int, max_pixels: int) -> list[Image]:
    """Up to `count` frames, in order, each scaled down to at most `max_pixels`."""
    if source.is_dir():
        frames = read_folder(source, count, max_pixels)
    elif source.is_file():
        frames = read_video(source, count, max_pixels)
    else:
        raise InputError(f"there is no video or folder at {source}")
    if len(frames) < MIN_FRAMES:
        raise InputError(f"{source} has {len(frames)} frame(s); at least {MIN_FRAMES} are needed")
    return frames


def read_folder(folder: Path, count: int, max_pixels: int) -> list[Image]:
    files = sorted(
        file
        for file in folder.iterdir()
        if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
    )
    frames = []
    for file in evenly_spaced(files, count):
        data = np.fromfile(file, np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if image is None:
            raise InputError(f"{file} is not an image that can be read")
        frames.append(shrink(np.asarray(image, np.uint8), max_pixels))
    return frames


def read_video(file: Path, count: int, max_pixels: int) -> list[Image]:
    """Many containers do not state their length, so the spacing doubles as frames accumulate."""
    video = cv2.VideoCapture(str(file.resolve()), cv2.CAP_FFMPEG)
    frames: list[Image] = []
    spacing = 1
    for index in range(MAX_VIDEO_FRAMES):
        if not video.grab():
            break
        if index % spacing == 0:
            decoded, image = video.retrieve()
            if decoded:
                frames.append(shrink(np.asarray(image, np.uint8), max_pixels))
            if len(frames) == 2 * count:
                frames, spacing = frames[::2], 2 * spacing
    video.release()
    if not frames:
        raise InputError(f"{file} is not a video that can be read")
    return evenly_spaced(frames, count)


def evenly_spaced(items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def shrink(image: Image, max_pixels: int) -> Image:
    height, width = image.shape[:2]
    scale = min(1.0, math.sqrt(max_pixels / (width * height)))
    return resize(image, max(1, round(width * scale)), max(1, round(height * scale)))


def resize(image: Image, width: int, height: int) -> Image:
    """As the engine does: bilinear, unless the image shrinks enough to alias."""
    steep = image.shape[1] > 2.5 * width or image.shape[0] > 2.5 * height
    method = cv2.INTER_AREA if steep else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)
