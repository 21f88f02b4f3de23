"""Writes trained weights as an ONNX graph that takes any size."""

import argparse
from pathlib import Path

import torch
from network import AnySize, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="the file that train.py wrote")
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.add_argument("--fixed", type=int, nargs=2, help="take only this WIDTH HEIGHT")
    options = parser.parse_args()

    width, height = options.fixed or (480, 360)
    free = {"image": {2: "height", 3: "width"}, "logits": {2: "rows", 3: "columns"}}
    torch.onnx.export(
        AnySize(load(options.weights)).eval(),
        (torch.zeros(1, 3, height, width),),
        options.out,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes=None if options.fixed else free,
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
