"""Makes an INT8 twin of a model, and a card that names both. It overwrites nothing.

The first three quarters of each source calibrate the twin. The last quarter measures how well it
agrees with the float model.
"""

import argparse
import math
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import Message
from quantisation import InputError, calibration, card, graph, report, sources
from quantisation.convert import Converter
from quantisation.inputs import InputFormat
from quantisation.sources import Image

# Saccade refuses a twin whose float model has changed since. OnnxNetwork.java reads this key.
CHECKSUM_KEY = "saccade.float_crc32"
MAX_FRAMES = 1000


def split_frames(paths: list[Path], count: int, max_pixels: int) -> tuple[list[Image], list[Image]]:
    """Frames to calibrate on, and frames to check on. A video's neighbouring frames are nearly the
    same, so those to check on come from the end, and not from between the others."""
    to_calibrate: list[Image] = []
    to_check: list[Image] = []
    for path in paths:
        frames = sources.read(
            path, max(sources.MIN_FRAMES, math.ceil(count / len(paths))), max_pixels
        )
        cut = 3 * len(frames) // 4
        to_calibrate += frames[:cut]
        to_check += frames[cut:]
    return to_calibrate, to_check


def external_locations(message: Message) -> Iterator[str]:
    """Where the tensors in a part of a model keep their weights, if outside the ONNX file."""
    if isinstance(message, onnx.TensorProto):
        if message.data_location == onnx.TensorProto.EXTERNAL:
            yield from (entry.value for entry in message.external_data if entry.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type is not None and field.name != "training_info":
            for child in [value] if isinstance(value, Message) else value:
                yield from external_locations(child)


def checksum(model_file: Path) -> int:
    """The CRC-32 of an ONNX file and then of its external weights, as in ModelFile.java."""
    model = onnx.load(model_file, format="protobuf", load_external_data=False)
    weights = [model_file.parent / each for each in sorted(set(external_locations(model)))]
    crc = 0
    for file in (model_file, *weights):
        with file.open("rb") as binary:
            while block := binary.read(1 << 20):
                crc = zlib.crc32(block, crc)
    return crc


def make_twin(model: onnx.ModelProto, form: InputFormat, frames: list[Image]) -> onnx.ModelProto:
    """Calibrates on each frame whole, and on one window of it."""
    random = np.random.default_rng(0)
    inputs = (each for frame in frames for each in (form.tensor(frame), form.window(frame, random)))
    simplified = graph.Graph(graph.simplify(model))
    statistics = calibration.collect(simplified, inputs, form.black_and_white(), random)
    twin = Converter(simplified, statistics).convert()
    onnx.helper.set_model_props(twin, {CHECKSUM_KEY: str(checksum(form.card.model_file))})
    return twin


def quantise(card_file: Path, paths: list[Path], count: int, out: Path | None) -> None:
    model_card = card.read(card_file)
    new_card = out or card_file.with_suffix(".int8.json")
    if new_card.suffix.lower() != ".json":
        raise InputError(f"--out names the new card, so it must end in .json, unlike {new_card}")
    twin_file = new_card.with_name(new_card.stem.removesuffix(".int8") + ".int8.onnx")
    for file in (new_card, twin_file):
        if file.exists():
            raise InputError(f"{file} exists already; remove it, or choose another name with --out")

    model = graph.load(model_card.model_file, model_card.output)
    form = InputFormat(model, model_card)
    original = graph.Session(model)
    max_pixels = max(model_card.working_pixels, math.prod(form.fixed or ()))
    to_calibrate, to_check = split_frames(paths, count, max_pixels)
    # Refuses a card that does not fit the model, before the slow part.
    report.labels(original, form, to_check[0])
    new_card.parent.mkdir(parents=True, exist_ok=True)

    print(f"Calibrating on {len(to_calibrate)} frames", flush=True)
    twin = make_twin(model, form, to_calibrate)
    comparison = report.compare(original, graph.Session(twin), form, to_check)
    print(comparison)
    with twin_file.open("xb") as binary:
        binary.write(twin.SerializeToString())
    with new_card.open("x", encoding="utf-8") as text:
        text.write(model_card.with_int8(new_card, twin_file))
    print(f"Wrote {twin_file} and {new_card}")
    if objections := comparison.objections():
        print(f"INT8 is no gain for this model: {', and '.join(objections)}. Keep {card_file}.")
    else:
        print(f"To use it, give Saccade --model {new_card}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", type=Path, help="the float model's card")
    parser.add_argument(
        "sources",
        type=Path,
        nargs="+",
        metavar="source",
        help="a video or a folder of images, like those that the model will see",
    )
    parser.add_argument(
        "--frames", type=int, default=64, help="how many to take, shared by the sources (64)"
    )
    parser.add_argument("--out", type=Path, help="the card to write (CARD's name with .int8.json)")
    options = parser.parse_args()
    if not sources.MIN_FRAMES <= options.frames <= MAX_FRAMES:
        parser.error(f"--frames must be from {sources.MIN_FRAMES} to {MAX_FRAMES}")
    try:
        quantise(options.card, options.sources, options.frames, options.out)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
