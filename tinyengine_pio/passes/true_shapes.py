"""Corrects shapes that a model with a dynamic batch stores wrongly.

A converter writes 1 for each size that depends on the batch, even where a batch of 1 gives more, as it does after
SPACE_TO_BATCH_ND or a RESHAPE to (-1, depth). The kernels' rules check every shape afterwards.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from tinyengine_pio.frontend.limits import MAX_RANK, MAX_TENSOR_BYTES
from tinyengine_pio.ir.graph import Op, Tensor
from tinyengine_pio.kernels.portable.movement.boxes import Shape
from tinyengine_pio.kernels.portable.movement.operators import MOVERS, movement_of


def true_outputs(op: Op, stored: Op) -> tuple[Tensor, ...]:
    """The outputs of `op`, which is `stored` with its inputs corrected."""
    shapes = _implied_shapes(op, stored)
    if len(shapes) != len(op.outputs):
        return op.outputs
    pairs = zip(op.outputs, shapes, strict=True)
    return tuple(replace(tensor, shape=shape) if _stands_for(tensor, shape) else tensor for tensor, shape in pairs)


def _stands_for(tensor: Tensor, shape: Shape) -> bool:
    if (
        len(shape) != len(tensor.shape)
        or not tensor.size < math.prod(shape) <= MAX_TENSOR_BYTES // tensor.dtype.itemsize
    ):
        return False
    return all(old in (1, new) and new > 0 for old, new in zip(tensor.shape, shape, strict=True))


def _implied_shapes(op: Op, stored: Op) -> Sequence[Shape]:
    if op.kind == "RESHAPE":
        return _requested_shapes(op)
    if op.kind in MOVERS:
        movement = movement_of(op, any_output_shape=True)
        return movement.shapes if movement else []
    changes = [(a.shape, b.shape) for a, b in zip(stored.inputs, op.inputs, strict=True) if a.shape != b.shape]
    if not changes or len(op.outputs) != 1:
        return []
    (old, new), shape = changes[0], op.output.shape
    if old[1:] == new[1:]:
        return [(new[0], *shape[1:])]
    return [new] if old == shape else []


def _requested_shapes(op: Op) -> list[Shape]:
    source, listed = op.optional(0), op.optional(1)
    if not source or (listed and not (listed.is_constant and listed.dtype.kind == "i" and listed.size <= MAX_RANK)):
        return []
    sizes = listed.values.ravel().tolist() if listed else op.attrs.get("new_shape", ())[: MAX_RANK + 1]
    known = math.prod(size for size in sizes if size > 0)
    shape = tuple(source.size // known if size == -1 else size for size in sizes)
    return [shape] if math.prod(shape) == source.size else []
