"""Loads, simplifies and runs ONNX graphs."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import onnxruntime  # type: ignore[import-untyped]
from google.protobuf.message import DecodeError

from . import InputError
from .inputs import Tensor

# The first version in which pooling and padding take 8-bit tensors.
MIN_OPSET = 13
QUANTISED_OPERATORS = {"DequantizeLinear", "QLinearConv", "ConvInteger", "MatMulInteger"}


class Session:
    """A graph on one core, with the options that Saccade uses."""

    def __init__(self, model: onnx.ModelProto, simplified_file: Path | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        options.add_session_config_entry("session.x64quantprecision", "1")
        if simplified_file:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
            options.optimized_model_filepath = str(simplified_file)
        # The runtime's exceptions have no base class of their own.
        try:
            self.session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:
            raise InputError(f"ONNX Runtime cannot load the model: {error}") from error

    def run(self, image: Tensor) -> list[Tensor]:
        try:
            return list(self.session.run(None, {self.session.get_inputs()[0].name: image}))
        except Exception as error:
            raise InputError(f"the model failed on an input of {image.shape}: {error}") from error


class Graph:
    """Look-ups in a graph: its constants, and the nodes that read each tensor."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self.nodes = list(model.graph.node)
        self.output = model.graph.output[0].name
        self.constants = {
            constant.name: onnx.numpy_helper.to_array(constant)
            for constant in model.graph.initializer
        }
        self.writers = {name: node for node in self.nodes for name in node.output if name}
        self.readers: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in self.nodes:
            for name in inputs_of(node):
                self.readers[name].append(node)
        self.convolutions = [node for node in self.nodes if self.is_convolution(node)]

    def is_convolution(self, node: onnx.NodeProto) -> bool:
        """Whether a node is a two-dimensional convolution with constant float32 weights."""
        return (
            node.op_type == "Conv"
            and all(name in self.constants for name in node.input[1:] if name)
            and self.constants[node.input[1]].ndim == 4
            and self.constants[node.input[1]].dtype == "float32"
        )

    def is_fused_activation(self, node: onnx.NodeProto) -> bool:
        """Whether a node is a ReLU, capped or not, that the operator before it can apply."""
        if node.op_type not in ("Relu", "Clip") or len(self.readers[node.input[0]]) != 1:
            return False
        before = self.writers.get(node.input[0])
        if before is None or before.op_type not in ("Conv", "Add", "Concat"):
            return False
        if node.op_type == "Relu":
            return True
        lower, upper = [*node.input[1:], "", ""][:2]
        return bool(self.constants.get(lower) == 0) and (not upper or upper in self.constants)

    def downstream_of(self, nodes: list[onnx.NodeProto]) -> set[str]:
        """The tensors whose values, and not merely whose sizes, depend on these nodes."""
        reached = {name for node in nodes for name in node.output}
        for node in self.nodes:
            if node.op_type != "Shape" and reached.intersection(inputs_of(node)):
                reached.update(node.output)
        return reached - {""}


def load(file: Path, output: str | None) -> onnx.ModelProto:
    """The float model, with only the output that the card reads."""
    if not file.is_file():
        raise InputError(f"there is no model at {file}")
    try:
        model = onnx.load(file, format="protobuf")
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise InputError(f"{file} is not an ONNX model that can be read: {error}") from error
    if not model.graph.node:
        raise InputError(f"{file} is not an ONNX model: it has no operators")
    if any(node.op_type in QUANTISED_OPERATORS for node in model.graph.node):
        raise InputError(f"{file} is quantised already; give the card of its float model")
    kept = [each for each in model.graph.output if output in (None, each.name)]
    if len(kept) != 1:
        names = ", ".join(each.name for each in model.graph.output)
        raise InputError(f"set the card's \"output\" to one of the model's outputs: {names}")
    del model.graph.output[:]
    model.graph.output.extend(kept)
    return model


def simplify(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same function at a recent opset, with constants and batch normalisation folded."""
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    if opset < MIN_OPSET:
        try:
            model = onnx.version_converter.convert_version(model, MIN_OPSET)
        except (RuntimeError, onnx.version_converter.ConvertError) as error:
            raise InputError(f"export the model at opset {MIN_OPSET} or later: {error}") from error
    if opset < 11:
        # The converter leaves these at their defaults, which opset 11 changed.
        for node in model.graph.node:
            if node.op_type == "Resize":
                old = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                merged = attributes(node) | old
                del node.attribute[:]
                node.attribute.extend(onnx.helper.make_attribute(*item) for item in merged.items())
    # Old exporters list weights as inputs too, and the runtime does not fold those.
    constants = {constant.name for constant in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in constants]
    graph = onnx.helper.make_graph(
        model.graph.node, "float", inputs, model.graph.output, model.graph.initializer
    )
    model = onnx.helper.make_model(
        graph,
        opset_imports=model.opset_import,
        functions=model.functions,
        ir_version=max(7, model.ir_version),
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "simplified.onnx"
        Session(model, simplified_file=file)
        return onnx.load(file)


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def inputs_of(node: onnx.NodeProto) -> Iterator[str]:
    """Also the tensors that the branches of an If, or the body of a Loop, read."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from inputs_of(inner)
