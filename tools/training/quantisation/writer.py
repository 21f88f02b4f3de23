"""Collects the nodes and constants of a new graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx

from .graph import inputs_of

RUNTIME_DOMAIN = "com.microsoft"


class GraphWriter:
    """Starts with the input, the output and the constants of an existing model."""

    def __init__(self, original: onnx.ModelProto) -> None:
        self.original = original
        self.nodes: list[onnx.NodeProto] = []
        self.constants = list(original.graph.initializer)
        self.names = 0

    def new_name(self) -> str:
        self.names += 1
        return f"int8/{self.names}"

    def constant(self, value: Any, dtype: type[np.generic] = np.int64) -> str:
        name = self.new_name()
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def add(self, operator: str, inputs: Sequence[str], output: str = "", **options: Any) -> str:
        """Adds a node, and returns the name of its output."""
        output = output or self.new_name()
        self.nodes.append(onnx.helper.make_node(operator, inputs, [output], **options))
        return output

    def slice(self, tensor: str, axis: int, start: int, end: int, step: int = 1) -> str:
        bounds = (self.constant([value]) for value in (start, end, axis, step))
        return self.add("Slice", [tensor, *bounds])

    def finish(self) -> onnx.ModelProto:
        """The model, without the nodes and constants that its output does not depend on."""
        graph = self.original.graph
        needed = {graph.output[0].name}
        kept = []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(name for name in inputs_of(node) if name)
                kept.append(node)
        domains = {node.domain for node in kept} | {""}
        versions = {RUNTIME_DOMAIN: 1} | {
            each.domain: each.version for each in self.original.opset_import
        }
        constants = [each for each in self.constants if each.name in needed]
        return onnx.helper.make_model(
            onnx.helper.make_graph(kept[::-1], "int8", graph.input, graph.output, constants),
            opset_imports=[
                onnx.helper.make_opsetid(each, versions[each]) for each in sorted(domains)
            ],
            ir_version=self.original.ir_version,
        )
