"""Operators that pick some of their input's elements. Each docstring states what its function requires."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.portable.movement.arguments import axis_among, index_values, integers, require
from tinyengine_pio.kernels.portable.movement.boxes import Box, Layout, Movement

MAX_BOXED_INDICES = 4096
MASK_BITS = 32


def slice_(op: Op) -> Movement:
    """A constant start and size within each axis; a size of -1 takes the rest."""
    source = Layout.dense(op.inputs[0].shape)
    starts, sizes = (integers(tensor, len(source.shape)) for tensor in op.inputs[1:])
    for axis, (length, start, size) in enumerate(zip(source.shape, starts, sizes, strict=True)):
        count = length - start if size == -1 else size
        require(0 <= start <= start + count <= length, f"it takes {size} from index {start} of {length}")
        source = source.cut(axis, start, count)
    return Movement.reading(source)


def strided_slice(op: Op) -> Movement:
    """Constant bounds, strides that are not 0, and at most one ellipsis."""
    source, begins = Layout.dense(op.inputs[0].shape), integers(op.inputs[1])
    ends, steps = (integers(tensor, len(begins)) for tensor in op.inputs[2:])
    require(len(begins) <= MASK_BITS, f"it has {len(begins)} indices")

    def marked(mask: str) -> set[int]:
        return {i for i in range(len(begins)) if op.attrs.get(f"{mask}_mask", 0) >> i & 1}

    ellipses, new_axes = marked("ellipsis"), marked("new_axis")
    unnamed = len(source.shape) - len(begins) + len(ellipses | new_axes)
    require(len(ellipses) <= 1 and unnamed >= 0, f"it has {len(begins)} indices for shape {source.shape}")
    axis, shape = 0, list[int]()
    for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        if i in ellipses:
            shape += source.shape[axis : axis + unnamed]
            axis += unnamed
        elif i in new_axes:
            shape.append(1)
        else:
            require(step, "it has a stride of 0")
            length, start = source.shape[axis], None if i in marked("begin") else begin
            first = slice(start, None, step).indices(length)[0]
            if i in marked("shrink_axis"):
                require(step > 0 and first < length, f"it takes index {begin} of {length}, with stride {step}")
                count = 1
            else:
                stop = None if i in marked("end") else end + first * bool(op.attrs.get("offset"))
                count = len(range(length)[start:stop:step])
                shape.append(count)
            source = source.cut(axis, first, count, step)
            axis += 1
    return Movement.reading(source, (*shape, *source.shape[axis:]))


class Gathering(NamedTuple):
    """GATHER as it maps (batches, outer, choices, inner) to (batches, outer, picks, inner)."""

    batches: int
    outer: int
    choices: int
    picks: int
    inner: int


def _gather_axes(op: Op) -> tuple[int, int]:
    source, indices = (tensor.shape for tensor in op.inputs)
    axis, shared = axis_among(op.attrs.get("axis", 0), len(source)), op.attrs.get("batch_dims", 0)
    shared += len(indices) * (shared < 0)
    fits = 0 <= shared <= min(axis, len(indices)) and source[:shared] == indices[:shared]
    require(fits, f"shapes {source} and {indices} do not share {shared} axes before axis {axis}")
    return shared, axis


def gathering(op: Op) -> Gathering:
    (shared, axis), (source, indices) = _gather_axes(op), (tensor.shape for tensor in op.inputs)
    groups = source[:shared], source[shared:axis], source[axis : axis + 1], indices[shared:], source[axis + 1 :]
    return Gathering(*map(math.prod, groups))


def _progressions(values: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Runs of evenly spaced values, as their position, count and step."""
    at = 0
    while at < len(values):
        step = values[at + 1] - values[at] if at + 1 < len(values) else 0
        end = next((i for i in range(at + 1, len(values)) if values[i] - values[i - 1] != step), len(values))
        yield at, end - at, step
        at = end


def gather(op: Op) -> Movement:
    """Indices of int32 or int64 within the axis. Computed ones that are not make the inference fail."""
    (shared, axis), (source, indices) = _gather_axes(op), op.inputs
    require(indices.dtype.name in ("int32", "int64"), f"{indices} is {indices.dtype.name}")
    shape = (*source.shape[:axis], *indices.shape[shared:], *source.shape[axis + 1 :])
    batches, outer, choices, picks, inner = gathering(op)
    if indices.is_constant:
        for index in (index_values(indices).min(initial=0), index_values(indices).max(initial=0)):
            require(0 <= index < choices, f"it takes index {index} of {choices}")
    if not indices.is_constant or indices.size > MAX_BOXED_INDICES:
        return Movement([shape], None)
    table, result = Layout.dense((batches, outer, choices, inner)), Layout.dense((batches, outer, picks, inner))
    boxes = [
        Box(table.cut(0, batch, 1).cut(2, row[at], count, step), result.cut(0, batch, 1).cut(2, at, count))
        for batch, row in enumerate(indices.values.reshape(batches, picks).tolist())
        for at, count, step in _progressions(row)
    ]
    return Movement([shape], boxes)
