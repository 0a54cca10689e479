"""Turns the main subgraph of a .tflite file into a Graph."""

import hashlib
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tflite

from tinyengine_pio.errors import ModelError, Refusal
from tinyengine_pio.frontend import limits
from tinyengine_pio.frontend.attributes import read_attributes
from tinyengine_pio.frontend.dataflow import check_dataflow
from tinyengine_pio.frontend.model_file import read_flatbuffer
from tinyengine_pio.frontend.schema import checked_index, damaged, operator_kind, outside_bytes, text, vector
from tinyengine_pio.frontend.tensors import TensorReader
from tinyengine_pio.frontend.windows import WINDOWED, resolve_window
from tinyengine_pio.ir.graph import Graph, Op

_SCHEMA_VERSION = 3
_ABSENT = -1  # the index of an optional operand that is left out
_WILD_OFFSET_ERRORS = (struct.error, TypeError, ValueError)  # the flatbuffers package has no verifier


@dataclass(frozen=True)
class Model:
    graph: Graph
    sha256: str  # of the file


def read_model(path: Path) -> Model:
    """Any operator is read, supported or not, so that those without a kernel can be listed together."""
    try:
        content = read_flatbuffer(path)
        graph = _parse(content)
        check_dataflow(graph)
    except Refusal as refusal:
        raise type(refusal)(f"{path}: {refusal}") from None
    return Model(graph, hashlib.sha256(content).hexdigest())


def _parse(content: bytes) -> Graph:
    try:
        return _GraphReader(content).read()
    except _WILD_OFFSET_ERRORS:
        raise damaged(f"an offset points outside its {len(content):,} bytes, as if it were truncated") from None


class _GraphReader:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._model = tflite.Model.GetRootAs(content)
        if not self._model.SubgraphsLength():
            raise damaged("the model has no graph")
        if self._model.Version() != _SCHEMA_VERSION:
            raise ModelError(
                f"schema version {self._model.Version()} is not {_SCHEMA_VERSION}; convert the model again"
            )
        self._subgraph = self._model.Subgraphs(0)
        self._operands = limits.Allowance(limits.MAX_OPERANDS, "operands")
        self._metadata = limits.Allowance(limits.MAX_METADATA, "scales, option values and characters of names")
        self._tensors = TensorReader(content, self._model, self._subgraph, self._metadata)

    def read(self) -> Graph:
        count = self._subgraph.OperatorsLength()
        limits.check_limit(count, limits.MAX_OPERATORS, "operators")
        inputs = tuple(self._tensors[index] for index in self._indices(self._subgraph, "Inputs"))
        outputs = tuple(self._tensors[index] for index in self._indices(self._subgraph, "Outputs"))
        ops = tuple(self._operator(index) for index in range(count))
        return Graph(ops, inputs, outputs, self._tensors.state)

    def _indices(self, table: Any, field: str) -> list[int]:
        indices = vector(table, field)
        self._operands.spend(indices.size)
        return [int(index) for index in indices]

    def _operator(self, index: int) -> Op:
        table = self._subgraph.Operators(index)
        code_index = checked_index(table.OpcodeIndex(), self._model.OperatorCodesLength(), "operator code")
        code = self._model.OperatorCodes(code_index)
        kind = operator_kind(code)
        attrs = self._custom(table, code) if kind == "CUSTOM" else read_attributes(table, kind, self._metadata)
        activation = attrs.pop("fused_activation_function", "NONE")
        operands = tuple(None if i == _ABSENT else self._tensors[i] for i in self._indices(table, "Inputs"))
        outputs = tuple(self._tensors[i] for i in self._indices(table, "Outputs"))
        op = Op(kind, operands, outputs, index, attrs, activation)
        return replace(op, window=resolve_window(op)) if kind in WINDOWED else op

    def _custom(self, table: Any, code: Any) -> dict[str, Any]:
        name = text(code.CustomCode())
        if table.LargeCustomOptionsOffset() > 1:
            options = outside_bytes(self._content, table.LargeCustomOptionsOffset(), table.LargeCustomOptionsSize())
        else:
            options = vector(table, "CustomOptions")
        self._metadata.spend(len(name) + options.size)
        return {"custom_code": name, "custom_options": options.tobytes()}
