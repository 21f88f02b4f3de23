"""Quantises small random networks, as a user would and in parts."""

import json
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import pytest
import quantise
from quantisation import InputError, card, graph, weights
from quantisation.inputs import InputFormat
from quantisation.sources import Image

CARD = """// As people write them.
{"onnx": "net.onnx", "channels": "RGB", "mean": [120, 110, 100], "std": [60, 60, 60],
 "classes": ["a//b", "café", "c,]",], "size": [128, 96], /* kept: */ "mirror": true,}
"""

# Each has a shape of graph that the converter treats specially. w3x16x7 is a random filter from 3
# channels to 16, of 7 by 7.
NETWORKS = {
    "residual": """
        a = Conv <pads = [3, 3, 3, 3], strides = [2, 2]> (image, w3x16x7, bias)
        b = Relu (a)
        c = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (b)
        d = Conv <pads = [1, 1, 1, 1]> (c, w16x16x3)
        e = Add (c, d)
        f = Relu (e)
        scores = Conv (f, w16x3x1)""",
    "depthwise": """
        a = Conv <pads = [0, 0, 1, 1], strides = [2, 2], dilations = [2, 1]> (image, w3x16x3, bias)
        b = Clip (a, zero, six)
        c = Conv <pads = [1, 1, 1, 1], group = 16> (b, w1x16x3)
        d = Clip (c, zero, six)
        scores = Conv (d, w16x3x1)""",
    "float operators between": """
        a = Conv <auto_pad = "SAME_UPPER"> (image, w3x16x3, bias)
        b = MaxPool <kernel_shape = [1, 1]> (a)
        c = Relu (b)
        d, e = Split <axis = 1> (a)
        f = Sigmoid (d)
        g = Concat <axis = 1> (e, f)
        h = Add (c, g)
        i = Conv (h, w16x3x1)
        scores = Resize <mode = "linear"> (i, , twice)""",
}


def network(body: str) -> onnx.ModelProto:
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> '
        f"net (float[1, 3, height, width] image) => (float[1, 3, rows, columns] scores) {{{body}}}"
    )
    random = np.random.default_rng(1)
    constants: dict[str, Any] = {
        "bias": random.normal(size=16),
        "zero": 0,
        "six": 6,
        "twice": [1, 1, 2, 2],
    }
    for name in sorted({name for node in model.graph.node for name in node.input}):
        if name.startswith("w"):
            inputs, outputs, side = map(int, name[1:].split("x"))
            # Channels of unequal range give equalisation something to do.
            gains = random.uniform(0.2, 2, (outputs, 1, 1, 1)) / (side * inputs**0.5)
            constants[name] = gains * random.normal(size=(outputs, inputs, side, side))
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(value, np.float32), name)
        for name, value in constants.items()
    )
    return model


def picture(seed: int) -> Image:
    blobs = np.random.default_rng(seed).integers(256, size=(12, 16, 3), dtype=np.uint8)
    return np.asarray(cv2.resize(blobs, (128, 96)), np.uint8)


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """Holds net.onnx, net.json and eight frames."""
    onnx.save(network(NETWORKS["residual"]), tmp_path / "net.onnx")
    (tmp_path / "net.json").write_text(CARD, encoding="utf-8-sig")
    (tmp_path / "frames").mkdir()
    for seed in range(8):
        cv2.imwrite(str(tmp_path / "frames" / f"{seed}.png"), picture(seed))
    return tmp_path


def relative_error(model: onnx.ModelProto, twin: onnx.ModelProto, image: Any) -> float:
    expected, actual = (graph.Session(each).run(image)[0] for each in (model, twin))
    assert actual.shape == expected.shape
    return float(np.sqrt(np.mean((actual - expected) ** 2)) / expected.std())


@pytest.mark.parametrize("name", NETWORKS)
def test_the_twin_follows_the_float_model_at_odd_sizes(folder: Path, name: str) -> None:
    model = network(NETWORKS[name])
    form = InputFormat(model, card.read(folder / "net.json"))
    twin = quantise.make_twin(model, form, [picture(seed) for seed in range(6)])

    # One step of 8 bits is about 2% of a tensor's standard deviation.
    assert relative_error(model, twin, form.tensor(picture(99))[:, :, :91, :77].copy()) < 0.04
    constants = graph.Graph(twin).constants
    filters = [
        constants[node.input[3]] for node in twin.graph.node if node.op_type == "QLinearConv"
    ]
    assert len(filters) == NETWORKS[name].count("Conv")
    assert all(np.abs(each.astype(int)).max() <= weights.MAX_WEIGHT for each in filters)


def test_a_dim_calibration_does_not_clip_the_image(folder: Path) -> None:
    model = network(NETWORKS["residual"])
    form = InputFormat(model, card.read(folder / "net.json"))
    twin = graph.Graph(quantise.make_twin(model, form, [picture(1) // 4]))
    first = next(node for node in twin.nodes if node.op_type == "QuantizeLinear")
    scale, zero_point = (float(twin.constants[name]) for name in first.input[1:])
    assert (255 - zero_point) * scale == pytest.approx((255 - 100) / 60, abs=scale)


def test_feedback_lowers_the_error_of_rounding() -> None:
    random = np.random.default_rng(0)
    inputs = random.normal(size=(150, 20)) @ random.normal(size=(20, 1000))
    filters = random.uniform(-60, 60, (1, 8, 150))
    rounded = weights.round_with_feedback(filters, np.cov(inputs)[np.newaxis])
    assert (rounded == np.rint(rounded)).all()
    assert ((rounded - filters) @ inputs).std() < ((np.rint(filters) - filters) @ inputs).std() / 2


def test_the_command_writes_a_twin_and_a_card_and_overwrites_nothing(folder: Path) -> None:
    video = cv2.VideoWriter(str(folder / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 9, (128, 96))
    for seed in range(20):
        video.write(picture(seed))
    video.release()
    command = [sys.executable, quantise.__file__, "net.json", "frames", "clip.avi", "--frames", "8"]

    first = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert "Calibrating on 6 frames" in first.stdout
    assert "on 2 frame(s) that calibration did not see" in first.stdout
    written = json.loads((folder / "net.int8.json").read_text(encoding="utf-8"))
    assert (written["onnx"], written["int8"]) == ("net.onnx", "net.int8.onnx")
    assert written["classes"] == ["a//b", "café", "c,]"]
    [checksum] = onnx.load(folder / "net.int8.onnx").metadata_props
    assert checksum.value == str(zlib.crc32((folder / "net.onnx").read_bytes()))

    before = {file: file.read_bytes() for file in folder.glob("net*")}
    second = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (second.returncode, "exists already" in second.stderr) == (2, True)
    assert {file: file.read_bytes() for file in folder.glob("net*")} == before


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("net.json", "{", "not JSON"),
        ("net.json", CARD.replace('"RGB"', "null"), 'no "channels"'),
        ("net.json", CARD.replace("[60, 60, 60]", "[60, 0, 60]"), '"std" cannot hold 0'),
        ("net.json", CARD.replace('"café",', ""), "names 2 classes"),
        ("net.json", CARD.replace("net.onnx", "gone.onnx"), "no model at"),
        ("net.onnx", "version https://git-lfs", "not an ONNX model"),
        ("frames/3.png", "", "3.png is not an image"),
    ],
)
def test_bad_input_is_refused_with_its_cause(
    folder: Path, file: str, content: str, cause: str
) -> None:
    (folder / file).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        quantise.quantise(folder / "net.json", [folder / "frames"], 8, None)
    assert not list(folder.glob("*.int8.*"))
