"""Operators that join tensors along an axis, or part them. Each docstring states what its function requires."""

from collections.abc import Sequence
from itertools import accumulate

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.portable.movement.arguments import axis_among, integers, require
from tinyengine_pio.kernels.portable.movement.boxes import Box, Layout, Movement, Shape


def _parts(whole: Shape, axis: int, sizes: Sequence[int]) -> list[Layout]:
    layout = Layout.dense(whole)
    return [layout.cut(axis, end - size, size) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def _joined(shapes: Sequence[Shape], axis: int) -> Movement:
    before, after = shapes[0][:axis], shapes[0][axis + 1 :]
    for shape in shapes:
        fits = len(shape) == len(shapes[0]) and (shape[:axis], shape[axis + 1 :]) == (before, after)
        require(fits, f"it joins shapes {shapes[0]} and {shape}")
    sizes = [shape[axis] for shape in shapes]
    whole = (*before, sum(sizes), *after)
    boxes = [Box(Layout.dense(part.shape), part, operand=i) for i, part in enumerate(_parts(whole, axis, sizes))]
    return Movement([whole], [box for box in boxes if box.size])


def concatenation(op: Op) -> Movement:
    """Shapes that differ only along the axis, no fused activation, and for 8-bit types one scale and zero point."""
    require(op.activation == "NONE", f"its activation is {op.activation}")
    for source in op.inputs:
        alike = source.dtype.itemsize > 1 or source.quantization == op.output.quantization
        require(alike, f"{source} is not quantised as the output is")
    shapes = [source.shape or (1,) for source in op.inputs]
    return _joined(shapes, axis_among(op.attrs.get("axis", 0), len(shapes[0])))


def pack(op: Op) -> Movement:
    """Inputs of one shape."""
    shape = op.inputs[0].shape
    for source in op.inputs:
        require(source.shape == shape, f"it joins shapes {shape} and {source.shape}")
    axis = axis_among(op.attrs.get("axis", 0), len(shape) + 1)
    return _joined([(*shape[:axis], 1, *shape[axis:])] * len(op.inputs), axis)


def _parted(op: Op, operand: int, axis: int, sizes: Sequence[int]) -> Movement:
    shape = op.inputs[operand].shape
    require(sum(sizes) == shape[axis], f"it parts axis {axis} of shape {shape} into {len(sizes)} outputs")
    parts = _parts(shape, axis, sizes)
    boxes = [Box(part, Layout.dense(part.shape), operand, i) for i, part in enumerate(parts)]
    return Movement([part.shape for part in parts], boxes)


def split(op: Op) -> Movement:
    """A constant axis that divides evenly among the outputs."""
    shape, count = op.inputs[1].shape, len(op.outputs)
    axis = axis_among(integers(op.inputs[0], 1)[0], len(shape))
    return _parted(op, 1, axis, [shape[axis] // count] * count)


def split_v(op: Op) -> Movement:
    """A constant axis, and constant sizes that add up to it, of which one may be -1."""
    shape, sizes = op.inputs[0].shape, integers(op.inputs[1], len(op.outputs))
    axis = axis_among(integers(op.inputs[2], 1)[0], len(shape))
    if sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = shape[axis] - sum(sizes) - 1
    return _parted(op, 0, axis, sizes)


def unpack(op: Op) -> Movement:
    """An output for each index of the axis."""
    shape = op.inputs[0].shape
    axis = axis_among(op.attrs.get("axis", 0), len(shape))
    boxes = _parted(op, 0, axis, [1] * len(op.outputs)).boxes
    return Movement([(*shape[:axis], *shape[axis + 1 :])] * len(op.outputs), boxes)
