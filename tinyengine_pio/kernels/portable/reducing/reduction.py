"""Reductions along any axes, whole or fed by rows, and MEAN as one of them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tinyengine_pio.ir.fixed_point import quantize_multiplier
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Field, Kernel, Rows, Site, Unit
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.walk import WALK, WALK_BYTES, Walk, strides
from tinyengine_pio.targets import Target

REDUCE = Unit("reduce", 190)
FOLD = Unit("fold", 90)
SUM_PIXELS = Unit("sum_pixels", 130)

LAYER_BYTES = 28
FINISH_CYCLES = 75  # for each output, with its start


@dataclass(frozen=True)
class Reduction:
    """Each output is scale * (fold(initial, its inputs) / divisor), brought into the range `output`."""

    fold: str  # "sum" or "max"
    axes: frozenset[int]
    initial: int
    divisor: int
    scale: Mapping[str, Field]
    output: Mapping[str, Field]


@dataclass(frozen=True)
class _Fold:
    emit: Callable[[Site, str], str]  # given the totals
    cycles: int
    flash: int
    units: tuple[Unit, ...]
    excess: int = 0  # what it adds to each input


def _fold(name: str, shape: tuple[int, ...], axes: frozenset[int]) -> _Fold:
    kept = [1 if axis in axes else size for axis, size in enumerate(shape)]
    walk = Walk.over(shape, strides(shape), strides(kept))
    channels, pixels = math.prod(kept), math.prod(shape) // math.prod(kept)
    if name == "sum" and channels % 4 == 0 and [loop.steps for loop in walk.loops] == [(1, 1), (channels, 0)]:
        return _Fold(
            lambda site, totals: f"tinyengine_sum_pixels({site.input()}, {pixels}, {channels}, {totals});",
            cycles=40 + channels // 4 * (32 + 11 * pixels),
            flash=0,
            units=(SUM_PIXELS,),
            excess=128,
        )

    def emit(site: Site, totals: str) -> str:
        return f"tinyengine_fold_{name}({site.struct('tinyengine_walk', **walk.fields)}, {site.input()}, {totals});"

    return _Fold(emit, walk.cycles(14), WALK_BYTES, (FOLD, WALK))


def candidates(op: Op, name: str, reduction: Reduction) -> Iterator[Candidate]:
    source, outputs = op.inputs[0], op.output.size

    def steps(site: Site, fold: _Fold, memory: str) -> tuple[str, str, str]:
        layer = site.struct(
            "tinyengine_reduce_layer",
            outputs=outputs,
            initial=reduction.initial - fold.excess * (source.size // outputs),
            divisor=reduction.divisor,
            scale=reduction.scale,
            output=reduction.output,
        )
        totals = f"(int32_t *){memory}"
        return (
            f"tinyengine_reduce_start({layer}, {totals});",
            fold.emit(site, totals),
            f"tinyengine_reduce_finish({layer}, {totals}, {site.output()});",
        )

    whole = _fold(reduction.fold, source.shape, reduction.axes)
    yield Candidate(
        name,
        lambda site: "\n".join(steps(site, whole, site.scratch)),
        cycles=whole.cycles + outputs * FINISH_CYCLES,
        flash=LAYER_BYTES + whole.flash + (source.nbytes if source.is_constant else 0),
        units=(REDUCE, *whole.units),
        scratch=4 * outputs,
        lead={} if source.is_constant else {0: 0},
    )

    if source.height > 1 and source.shape[0] == 1 and 1 in reduction.axes and not source.is_constant:
        row = _fold(reduction.fold, (1, 1, *source.shape[2:]), reduction.axes)

        def emit_row(site: Site) -> str:
            start, fold, finish = steps(site, row, site.carry)
            return f"if ({site.y} == 0) {start}\n{fold}\nif ({site.y} == {source.height - 1}) {finish}"

        yield Candidate(
            f"{name}_rows",
            emit_row,
            cycles=source.height * (row.cycles + 20) + outputs * FINISH_CYCLES,
            flash=LAYER_BYTES + row.flash,
            units=(REDUCE, *row.units),
            rows=Rows(carry=4 * outputs),
        )


def _axes(op: Op) -> frozenset[int]:
    return frozenset(int(axis) % len(op.inputs[0].shape) for axis in op.inputs[1].values.flat)


def _reduced_shape(op: Op) -> tuple[int, ...]:
    shape, axes = op.inputs[0].shape, _axes(op)
    if op.attrs.get("keep_dims"):
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


def axes_exist(op: Op) -> str | None:
    """Axes that the input has."""
    rank = len(op.inputs[0].shape)
    return next((f"axis {axis} of {rank}" for axis in op.inputs[1].values.flat if not -rank <= axis < rank), None)


def sum_fits(op: Op) -> str | None:
    """Fewer than 2^23 inputs for each output."""
    count = op.inputs[0].size // op.output.size
    return None if count < rules.MAX_SUMMED else f"it averages {count} values"


def _factor(op: Op) -> float:
    return op.inputs[0].scale / op.output.scale


def _offer_mean(op: Op, target: Target) -> Iterator[Candidate]:
    count = op.inputs[0].size // op.output.size
    multiplier, shift = quantize_multiplier(_factor(op))
    # The reference divides the multiplier by the count, truncating, after shifting it left as far as it may.
    headroom = min(count.bit_length() - 1, 31 + shift)
    scale = {"multiplier": (multiplier << headroom) // count, "shift": shift - headroom}
    initial = -op.inputs[0].zero_point * count
    return candidates(op, "mean_c", Reduction("sum", _axes(op), initial, 1, scale, fields.output_range(op)))


MEAN = Kernel(
    "mean_c",
    ("MEAN",),
    (
        rules.operands(2),
        rules.types("int8"),
        rules.addressable,
        rules.limited_rank,
        rules.quantized(),
        rules.constant_indices(1, "axes"),
        axes_exist,
        rules.output_shape(_reduced_shape),
        sum_fits,
        rules.multiplier_in_range(_factor),
    ),
    _offer_mean,
)
