"""Operators that rearrange or repeat all of their input. Each docstring states what its function requires."""

import math

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.portable.movement.arguments import axis_among, element, integers, require, scalar
from tinyengine_pio.kernels.portable.movement.boxes import Layout, Movement


def reshape(op: Op) -> Movement:
    """A shape that is known at compile time (convert with a fixed input shape), with as many elements as the input."""
    source, result, shape = op.inputs[0], op.output, op.optional(1)
    if shape:
        require(shape.is_constant, f"its shape {shape} is computed at run time")
    require(source.size == result.size, f"it maps shape {source.shape} to {result.shape}")
    return Movement.reading(Layout.dense(result.shape))


def squeeze(op: Op) -> Movement:
    """Axes of size 1."""
    shape = op.inputs[0].shape
    named = {axis_among(axis, len(shape)) for axis in op.attrs.get("squeeze_dims", ())}
    require(all(shape[axis] == 1 for axis in named), f"it drops axes {sorted(named)} of shape {shape}")
    kept = [size for axis, size in enumerate(shape) if (axis not in named if named else size != 1)]
    return Movement.reading(Layout.dense(kept))


def expand_dims(op: Op) -> Movement:
    """One constant axis."""
    shape = op.inputs[0].shape
    axis = axis_among(integers(op.inputs[1], 1)[0], len(shape) + 1)
    return Movement.reading(Layout.dense((*shape[:axis], 1, *shape[axis:])))


def transpose(op: Op) -> Movement:
    """A constant permutation that names each axis once."""
    shape = op.inputs[0].shape
    axes = [axis_among(axis, len(shape)) for axis in integers(op.inputs[1], len(shape))]
    require(len(set(axes)) == len(axes), f"it permutes shape {shape} by {axes}")
    return Movement.reading(Layout.dense(shape).permuted(axes))


def reverse(op: Op) -> Movement:
    """Constant axes, each named once."""
    source = Layout.dense(op.inputs[0].shape)
    axes = [axis_among(axis, len(source.shape)) for axis in integers(op.inputs[1])]
    require(len(set(axes)) == len(axes), "it names an axis twice")
    for axis in axes:
        source = source.cut(axis, source.shape[axis] - 1, source.shape[axis], -1)
    return Movement.reading(source)


def broadcast_to(op: Op) -> Movement:
    """A constant shape to which the input broadcasts."""
    shape, given = tuple(integers(op.inputs[1])), op.inputs[0].shape
    source = Layout.dense((1,) * (len(shape) - len(given)) + given)
    fits = len(given) <= len(shape) and all(old in (1, new) for old, new in zip(source.shape, shape, strict=True))
    require(fits and len(shape) <= max(len(op.output.shape), 1), f"it broadcasts shape {given} to {shape[:9]}")
    return Movement.reading(Layout(shape, source.steps))


def tile(op: Op) -> Movement:
    """A constant multiple for each axis."""
    shape = op.inputs[0].shape
    source, multiples = Layout.dense(shape), integers(op.inputs[1], len(shape))
    for axis in reversed(range(len(shape))):
        source = source.unfolded(axis, 0, (multiples[axis], 0), (shape[axis], 1))
    return Movement.reading(source, [size * multiple for size, multiple in zip(shape, multiples, strict=True)])


def _image_and_block(op: Op) -> tuple[int, ...]:
    shape, block = op.inputs[0].shape, op.attrs.get("block_size", 0)
    require(len(shape) == 4 and block > 0, f"it has shape {shape} and block size {block}")
    return (*shape, block)


def depth_to_space(op: Op) -> Movement:
    """An image whose channels divide into square blocks."""
    batch, height, width, channels, block = _image_and_block(op)
    depth, remainder = divmod(channels, block**2)
    require(not remainder, f"it has {channels} channels and block size {block}")
    source = Layout.dense((batch, height, width, block, block, depth)).permuted((0, 1, 3, 2, 4, 5))
    return Movement.reading(source, (batch, height * block, width * block, depth))


def space_to_depth(op: Op) -> Movement:
    """An image that divides into square blocks."""
    batch, height, width, channels, block = _image_and_block(op)
    require(height % block == width % block == 0, f"it has {height}x{width} pixels and block size {block}")
    rows, columns = height // block, width // block
    source = Layout.dense((batch, rows, block, columns, block, channels)).permuted((0, 1, 3, 2, 4, 5))
    return Movement.reading(source, (batch, rows, columns, math.prod(source.shape[3:])))


def fill(op: Op) -> Movement:
    """A constant shape and one value."""
    return Movement([tuple(integers(op.inputs[0]))], [], scalar(op.inputs[1]))


def zeros_like(op: Op) -> Movement:
    """Any input; the output's bytes are 0 whatever its zero point, as in the reference."""
    return Movement([op.inputs[0].shape], [], element(op, 0))
