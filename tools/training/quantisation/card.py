"""Reads a model card, and writes its copy that names an INT8 file."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import InputError

MAX_CARD_BYTES = 1 << 20
STRING = r'("(?:\\.|[^"\\])*")'


@dataclass(frozen=True)
class Card:
    """The fields that quantisation needs. `fields` holds them all, as they were read."""

    fields: dict[str, Any]
    model_file: Path
    rgb: bool
    mean: list[float]
    std: list[float]
    classes: int
    output: str | None
    working_pixels: int
    mirror: bool

    def with_int8(self, card_file: Path, int8_file: Path) -> str:
        """The text of a card at `card_file` that also names `int8_file`."""
        paths = {
            name: Path(os.path.relpath(file.resolve(), card_file.resolve().parent)).as_posix()
            for name, file in (("onnx", self.model_file), ("int8", int8_file))
        }
        fields = paths | {name: value for name, value in self.fields.items() if name not in paths}
        lines = (
            f"  {json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}"
            for name, value in fields.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"


def read(file: Path) -> Card:
    """Takes a card, or an ONNX file with a card of the same name beside it, as Saccade does."""
    card_file = file.with_suffix(".json") if file.suffix.lower() == ".onnx" else file
    if not card_file.is_file():
        raise InputError(
            f"there is no model card at {card_file}; `saccade model inspect` drafts one"
        )
    fields = parse(card_file)
    for name in ("onnx", "channels", "mean", "std", "classes"):
        if fields.get(name) is None:
            raise InputError(f'{card_file} has no "{name}"; docs/cards.md describes the fields')
    channels = str(fields["channels"]).strip().lower()
    if channels not in ("rgb", "bgr"):
        raise InputError(f'{card_file}: "channels" must be "rgb" or "bgr", not "{channels}"')
    if not isinstance(fields["classes"], list):
        raise InputError(f'{card_file}: "classes" must be a list of names')

    def numbers(name: str, count: int, above: float) -> list[float]:
        values = fields[name]
        if not (isinstance(values, list) and len(values) == count):
            raise InputError(f'{card_file}: "{name}" needs {count} numbers')
        for value in values:
            if not (isinstance(value, int | float) and value > above):
                raise InputError(f'{card_file}: "{name}" cannot hold {json.dumps(value)}')
        return [float(value) for value in values]

    width, height = numbers("size", 2, above=63) if fields.get("size") else (480, 360)
    named_file = card_file.parent / str(fields["onnx"]).replace("\\", "/")
    return Card(
        fields=fields,
        model_file=named_file if card_file == file else file,
        rgb=channels == "rgb",
        mean=numbers("mean", 3, above=float("-inf")),
        std=numbers("std", 3, above=0),
        classes=len(fields["classes"]),
        output=fields.get("output"),
        working_pixels=int(width * height),
        mirror=bool(fields.get("mirror")),
    )


def parse(file: Path) -> dict[str, Any]:
    """Cards may have comments, trailing commas and a byte-order mark."""
    if file.stat().st_size > MAX_CARD_BYTES:
        raise InputError(f"{file} is over 1 MB, so it is not a model card")
    data = file.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
        # Matching strings first, and keeping them, protects a // or a comma inside one.
        text = re.sub(STRING + r"|//[^\n]*|/\*.*?\*/", r"\1", text, flags=re.DOTALL)
        fields = json.loads(re.sub(STRING + r"|,(?=\s*[}\]])", r"\1", text))
    except ValueError as error:
        raise InputError(f"{file} is not JSON: {error}") from error
    if not isinstance(fields, dict):
        raise InputError(f"{file} must hold one JSON object")
    return fields
