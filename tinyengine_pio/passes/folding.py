"""Computes at compile time whatever depends only on constants and shapes.

The graph is not yet checked, so an operator that is malformed stays as it is, for the kernels' rules to refuse.
"""

from dataclasses import replace

import numpy as np

from tinyengine_pio.frontend.limits import MAX_TENSOR_BYTES
from tinyengine_pio.ir.graph import Array, Graph, Op, Tensor
from tinyengine_pio.kernels.portable.movement.operators import MOVERS, movement_of
from tinyengine_pio.passes.constant_arithmetic import computed
from tinyengine_pio.passes.rewrite import substitute
from tinyengine_pio.passes.true_shapes import true_outputs

MAX_GROWTH = 4096  # elements beyond its inputs' that a movement may put in flash; a larger one runs on the device
MAX_FOLDED_BYTES = 2 * MAX_TENSOR_BYTES  # read and written, over the whole graph
READ_ONLY_THE_SHAPE = ("SHAPE", "RANK", "ZEROS_LIKE")
SHAPED_BY_VALUES = ("WHERE", "UNIQUE", "RANGE", "SEGMENT_SUM", "SPARSE_TO_DENSE", "IF", "WHILE")


def fold_constants(graph: Graph) -> Graph:
    renamed: dict[Tensor, Tensor] = {}
    unknown_shapes: set[Tensor] = set()
    kept, allowance = [], MAX_FOLDED_BYTES
    for stored in graph.ops:
        op = replace(stored, operands=tuple(tensor and renamed.get(tensor, tensor) for tensor in stored.operands))
        values = None
        if not any(tensor in graph.state for tensor in op.outputs):
            op = replace(op, outputs=true_outputs(op, stored))
            cost = sum(t.nbytes for t in op.inputs if t.is_constant) + sum(t.nbytes for t in op.outputs)
            if cost <= allowance and _is_known(op, graph) and unknown_shapes.isdisjoint(op.inputs):
                values = _values(op)
                allowance -= cost if values else 0
        if values:
            results = [replace(tensor, data=data) for tensor, data in zip(op.outputs, values, strict=True)]
        else:
            results = list(op.outputs)
            kept.append(stored)
            if _hides_its_shape(op) or not unknown_shapes.isdisjoint(op.inputs):
                unknown_shapes.update(op.outputs)
        renamed.update({old: new for old, new in zip(stored.outputs, results, strict=True) if old is not new})
    return substitute(graph, kept, renamed)


def _is_known(op: Op, graph: Graph) -> bool:
    return op.kind in READ_ONLY_THE_SHAPE or all(t.is_constant and t not in graph.state for t in op.inputs)


def _hides_its_shape(op: Op) -> bool:
    """Whether its stored shape may be a placeholder, which SHAPE must not report."""
    return op.kind in SHAPED_BY_VALUES or (op.kind in MOVERS and not movement_of(op))


def _values(op: Op) -> list[Array] | None:
    if op.kind in MOVERS:
        return _moved(op)
    values = _measured(op) if op.kind in READ_ONLY_THE_SHAPE else computed(op)
    return None if values is None else [values]


def _moved(op: Op) -> list[Array] | None:
    movement, constants = movement_of(op), [tensor for tensor in op.inputs if tensor.is_constant]
    growth = sum(tensor.size for tensor in op.outputs) - sum(tensor.size for tensor in constants)
    if not movement or movement.boxes is None or growth > MAX_GROWTH:
        return None
    return movement.apply(op, [tensor.values for tensor in constants])


def _measured(op: Op) -> Array | None:
    if len(op.inputs) != 1 or len(op.outputs) != 1 or op.output.dtype.name not in ("int32", "int64"):
        return None
    shape = op.inputs[0].shape
    values = np.array(shape if op.kind == "SHAPE" else [len(shape)], op.output.dtype)
    return values.reshape(op.output.shape) if values.shape == (op.output.shape or (1,)) else None
