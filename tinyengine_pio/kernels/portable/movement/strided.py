"""Operators that only move elements, of whatever type, as uses of one strided copy."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tinyengine_pio.ir.graph import Axis, Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Kernel, Rows, Site, Unit
from tinyengine_pio.kernels.portable.walk import WALK, WALK_BYTES, Loop, Walk, strides
from tinyengine_pio.targets import Target

COMMON = Unit("common", 0)
COPY_UNITS = (Unit("copy", 130), WALK)
COPY_BYTES = WALK_BYTES + 12

movable = rules.types("int8", "uint8", "int16", "int32", "float32")


def memcpy_cycles(size: int) -> int:
    """Between newlib's, which moves words when it can, and newlib-nano's, which never does."""
    return 20 + 3 * size


@dataclass(frozen=True)
class Layout:
    """Where the elements of a box lie in an array, in bytes."""

    steps: Sequence[int]
    start: int = 0


@dataclass(frozen=True)
class Copy:
    """Copies a box of elements from one layout to another."""

    walk: Walk
    chunk: int
    source_start: int
    result_start: int

    @staticmethod
    def of(shape: Sequence[int], element: int, source: Layout, result: Layout) -> Copy:
        loops, chunk = Walk.over(shape, source.steps, result.steps).loops, element
        if loops[0].steps == (element, element):
            loops, chunk = loops[1:] or (Loop(1, (0, 0)),), element * loops[0].count
        return Copy(Walk(loops), chunk, source.start, result.start)

    @property
    def cycles(self) -> int:
        return self.walk.cycles(10 if self.chunk == 1 else memcpy_cycles(self.chunk))

    def emit(self, site: Site, source: str) -> str:
        layer = site.struct(
            "tinyengine_copy_layer",
            walk=self.walk.fields,
            input_start=self.source_start,
            output_start=self.result_start,
            chunk=self.chunk,
        )
        return f"tinyengine_copy({layer}, {source}, {site.output()});"


def source_flash(op: Op) -> int:
    return op.inputs[0].nbytes if op.inputs[0].is_constant else 0


def same_size(op: Op) -> str | None:
    """As many elements in the output as in the input."""
    source, result = op.inputs[0], op.output
    return None if source.size == result.size else f"it maps shape {source.shape} to {result.shape}"


def _offer_reshape(op: Op, target: Target) -> Iterator[Candidate]:
    def emit(site: Site) -> str:
        return f"memcpy({site.output()}, {site.input()}, {op.output.nbytes});"

    yield Candidate("copy_c", emit, memcpy_cycles(op.output.nbytes), source_flash(op), (COMMON,))


def _permutation(op: Op) -> list[int]:
    rank = len(op.inputs[0].shape)
    return [int(axis) + (rank if axis < 0 else 0) for axis in op.inputs[1].values.flat]


def permutes_axes(op: Op) -> str | None:
    """A permutation that names each axis once."""
    if sorted(_permutation(op)) != list(range(len(op.inputs[0].shape))):
        return f"it permutes shape {op.inputs[0].shape} by {op.inputs[1].values.tolist()}"
    return None


def _transposed_shape(op: Op) -> tuple[int, ...]:
    return tuple(op.inputs[0].shape[axis] for axis in _permutation(op))


def _offer_transpose(op: Op, target: Target) -> Iterator[Candidate]:
    element, shape = op.output.dtype.itemsize, _transposed_shape(op)
    steps = strides(op.inputs[0].shape, element)
    copy = Copy.of(shape, element, Layout([steps[axis] for axis in _permutation(op)]), Layout(strides(shape, element)))
    flash = COPY_BYTES + source_flash(op)
    yield Candidate("transpose_c", lambda site: copy.emit(site, site.input()), copy.cycles, flash, COPY_UNITS)


def pads_each_axis(op: Op) -> str | None:
    """Two paddings for each axis, neither negative."""
    paddings = op.inputs[1]
    if paddings.shape != (len(op.inputs[0].shape), 2) or (paddings.values < 0).any():
        return f"it pads shape {op.inputs[0].shape} by {paddings.values.tolist()}"
    return None


def zero_is_a_byte(op: Op) -> str | None:
    """One zero point, which is 0 for types wider than a byte."""
    result = op.output
    if result.dtype.itemsize == 1:
        return rules.quantization_fault(result)
    if result.quantization and any(result.quantization.zero_points):
        return f"{result.name!r} has zero points {result.quantization.zero_points}"
    return None


def _padded_shape(op: Op) -> tuple[int, ...]:
    return tuple(size + sum(pair) for size, pair in zip(op.inputs[0].shape, op.inputs[1].values.tolist(), strict=True))


def _interior(op: Op, outer_axes: int) -> Copy:
    """Copies the input into the middle of the output, along all axes but the first few."""
    element = op.output.dtype.itemsize
    shape, padded = op.inputs[0].shape[outer_axes:], _padded_shape(op)[outer_axes:]
    steps = strides(padded, element)
    start = sum(int(before) * step for before, step in zip(op.inputs[1].values[outer_axes:, 0], steps, strict=True))
    return Copy.of(shape, element, Layout(strides(shape, element)), Layout(steps, start))


def _offer_pad(op: Op, target: Target) -> Iterator[Candidate]:
    source, result = op.inputs[0], op.output
    fill_cycles = memcpy_cycles(result.nbytes) // 2

    def fill(site: Site, outer_axes: int) -> str:
        size = math.prod(result.shape[outer_axes:]) * result.dtype.itemsize
        return f"memset({site.output()}, {result.zero_point}, {size});"

    whole = _interior(op, 0)
    yield Candidate(
        "pad_c",
        lambda site: f"{fill(site, 0)}\n{whole.emit(site, site.input())}",
        cycles=fill_cycles + whole.cycles,
        flash=COPY_BYTES + source_flash(op),
        units=COPY_UNITS,
    )

    if len(result.shape) == 4 and result.shape[0] == 1 and not source.is_constant:
        row = _interior(op, 2)

        def emit_row(site: Site) -> str:
            source_row = f"({site.rows()})[0]"
            return f"{fill(site, 2)}\nif ({source_row}) {row.emit(site, source_row)}"

        yield Candidate(
            "pad_c_rows",
            emit_row,
            cycles=fill_cycles + source.height * row.cycles + result.height * 40,
            flash=COPY_BYTES,
            units=COPY_UNITS,
            rows=Rows(axis=Axis(pad=int(op.inputs[1].values[1, 0])), table=True),
        )


RESHAPE = Kernel(
    "copy_c", ("RESHAPE",), (rules.operands(1, optional=1), movable, rules.addressable, same_size), _offer_reshape
)
TRANSPOSE = Kernel(
    "transpose_c",
    ("TRANSPOSE",),
    (
        rules.operands(2),
        movable,
        rules.addressable,
        rules.limited_rank,
        rules.constant_indices(1, "permutation"),
        permutes_axes,
        rules.output_shape(_transposed_shape),
    ),
    _offer_transpose,
)
PAD = Kernel(
    "pad_c",
    ("PAD",),
    (
        rules.operands(2),
        movable,
        rules.addressable,
        rules.limited_rank,
        rules.constant_indices(1, "paddings"),
        pads_each_axis,
        rules.output_shape(_padded_shape),
        zero_is_a_byte,
    ),
    _offer_pad,
)
