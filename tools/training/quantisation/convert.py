"""Rewrites a float graph with integer operators.

Convolutions always become integer. The additions, concatenations and poolings between them follow,
so that tensors stay in eight bits. Everything else stays in float. That includes bilinear resizing,
which ONNX Runtime does more than twice as fast in float, conversions included.
"""

from dataclasses import dataclass

import numpy as np
import onnx

from . import activations, convolution, weights
from .activations import Encoding
from .calibration import Statistics
from .convolution import parameters
from .graph import Graph, attributes
from .writer import RUNTIME_DOMAIN, GraphWriter

# These only move or select values, so they work on bytes as they are.
SELECTING_OPERATORS = {"MaxPool", "Slice", "Split"}


@dataclass(frozen=True)
class Quantised:
    """The 8-bit form of a tensor."""

    name: str
    encoding: Encoding


class Converter:
    """Visits the nodes in order. A float tensor keeps its name; `quantised` has its 8-bit form."""

    def __init__(self, graph: Graph, statistics: Statistics) -> None:
        self.graph = graph
        self.statistics = statistics
        self.channel_factors = activations.equalise(graph, statistics)
        self.writer = GraphWriter(graph.model)
        self.quantised: dict[str, Quantised] = {}
        self.computed_in_integers: set[str] = set()

    def convert(self) -> onnx.ModelProto:
        for node in self.graph.nodes:
            if node.output[0] in self.computed_in_integers:
                continue  # An activation function that the node before it has applied.
            reads_integers = [name in self.computed_in_integers for name in node.input]
            if self.graph.is_convolution(node):
                self.convolve(node)
            elif node.op_type in ("Add", "Concat") and any(reads_integers) and self.can_merge(node):
                self.merge(node)
            elif (
                node.op_type in SELECTING_OPERATORS
                and reads_integers[0]
                and all(name in self.statistics.values for name in node.output)
            ):
                self.select(node)
            elif node.op_type == "Shape" and reads_integers[0]:
                source = self.quantised[node.input[0]].name
                self.writer.add("Shape", [source], node.output[0], **attributes(node))
            else:
                self.writer.nodes.append(node)
        return self.writer.finish()

    def convolve(self, node: onnx.NodeProto) -> None:
        source = self.read(node.input[0])
        result = self.after_activation(node)
        target = activations.choose(self.statistics, result, self.channel_factors.get(result))
        float_weights = self.graph.constants[node.input[1]]
        has_bias = len(node.input) > 2 and node.input[2]
        bias = self.graph.constants[node.input[2]] if has_bias else np.zeros(len(float_weights))
        patches = self.statistics.patches[node.output[0]]
        filters = weights.quantise(float_weights, bias, patches, source.encoding, target)
        output = convolution.write(
            self.writer, source.name, filters, attributes(node), source.encoding, target
        )
        self.define(result, Quantised(output, target))

    def can_merge(self, node: onnx.NodeProto) -> bool:
        """Sums that no convolution reads are the scores themselves, and are not rounded again."""
        downstream = self.graph.downstream_of([node])
        return all(name in self.statistics.values for name in node.input) and any(
            later.input[0] in downstream for later in self.graph.convolutions
        )

    def merge(self, node: onnx.NodeProto) -> None:
        result = self.after_activation(node)
        target = activations.choose(self.statistics, result, self.channel_factors.get(result))
        operands = [
            name
            for source in map(self.read, node.input)
            for name in (source.name, *parameters(self.writer, source.encoding))
        ]
        result_parameters = parameters(self.writer, target)
        output = self.writer.add(
            "QLinear" + node.op_type,
            operands + result_parameters if node.op_type == "Add" else result_parameters + operands,
            domain=RUNTIME_DOMAIN,
            **attributes(node),
        )
        self.define(result, Quantised(output, target))

    def select(self, node: onnx.NodeProto) -> None:
        source = self.quantised[node.input[0]]
        outputs = [self.writer.new_name() for _ in node.output]
        inputs = [source.name, *node.input[1:]]
        self.writer.nodes.append(
            onnx.helper.make_node(node.op_type, inputs, outputs, **attributes(node))
        )
        for name, output in zip(node.output, outputs, strict=True):
            self.define(name, Quantised(output, source.encoding))

    def after_activation(self, node: onnx.NodeProto) -> str:
        """The node's output, or that of a ReLU, capped or not, that alone reads it.

        An encoding's range lies within the values that were seen after the activation function, so
        saturating to that range applies the function.
        """
        readers = self.graph.readers[node.output[0]]
        if readers and self.graph.is_fused_activation(readers[0]):
            return str(readers[0].output[0])
        return str(node.output[0])

    def read(self, name: str) -> Quantised:
        """A tensor's 8-bit form, which is made now if it was computed in float."""
        if name not in self.quantised:
            encoding = activations.choose(self.statistics, name)
            output = self.writer.add("QuantizeLinear", [name, *parameters(self.writer, encoding)])
            self.quantised[name] = Quantised(output, encoding)
        return self.quantised[name]

    def define(self, name: str, tensor: Quantised) -> None:
        """Also adds the float form, which the writer drops if nothing reads it."""
        self.quantised[name] = tensor
        self.computed_in_integers.add(name)
        inputs = [tensor.name, *parameters(self.writer, tensor.encoding)]
        self.writer.add("DequantizeLinear", inputs, name)
