"""The checksum that ties a twin to its float model."""

import zlib
from pathlib import Path

import numpy as np
import onnx
import quantise


def test_external_weights_follow_the_file_once_each_in_sorted_order(tmp_path: Path) -> None:
    model = onnx.ModelProto()
    for name, location in (("x", "b.bin"), ("y", "a.bin"), ("z", "b.bin")):
        tensor = onnx.numpy_helper.from_array(np.full(4, ord(name), np.float32), name)
        onnx.external_data_helper.set_external_data(tensor, location)
        model.graph.initializer.append(tensor)
    onnx.save(model, tmp_path / "net.onnx")
    content = b"".join((tmp_path / name).read_bytes() for name in ("net.onnx", "a.bin", "b.bin"))
    assert quantise.checksum(tmp_path / "net.onnx") == zlib.crc32(content)
