"""The other quantised functions of one operand, with the roundings of the reference's float32 or fixed point."""

import math
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from tinyengine_pio.ir.fixed_point import quantize_multiplier, rescale
from tinyengine_pio.ir.graph import Array, Op, Tensor
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Site
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.elementwise import forms, q31, unary
from tinyengine_pio.kernels.portable.elementwise.method import Method, symmetric
from tinyengine_pio.kernels.portable.interpolation import ENDS, F32, knots, libm, nearest

Curve = Callable[[Op, Array], Array]
"""From real inputs to real results, both float32."""


def _real(tensor: Tensor, values: Array | int) -> Array:
    return np.asarray(F32(tensor.scale) * np.asarray(values - tensor.zero_point, F32))


def _stored(tensor: Tensor, values: Array) -> Array:
    limits = np.iinfo(tensor.dtype)
    return np.asarray(np.clip(np.nan_to_num(values), limits.min, limits.max), np.int64)


def exp(op: Op, x: Array) -> Array:
    return libm(np.exp, x)


def elu(op: Op, x: Array) -> Array:
    return np.where(x < 0, libm(np.exp, x) - F32(1), x)


def log(op: Op, x: Array) -> Array:
    return np.where(x > 0, libm(np.log, x), _real(op.output, int(np.iinfo(op.output.dtype).min)))


def gelu(op: Op, x: Array) -> Array:
    if op.attrs.get("approximate"):
        doubled = F32(1) + libm(np.tanh, F32(math.sqrt(2 / math.pi)) * (x + F32(0.044715) * x * x * x))
    else:
        doubled = libm(np.vectorize(math.erfc), x * F32(-math.sqrt(0.5)))
    return np.asarray(F32(0.5) * x * doubled)


def sampled(curve: Curve) -> Method:
    """For int8: the curve at each input."""

    def results(op: Op, values: Array) -> Array:
        with np.errstate(all="ignore"):
            steps = nearest(curve(op, _real(op.inputs[0], values)) * (F32(1) / F32(op.output.scale)))
        return _stored(op.output, steps + op.output.zero_point)

    return unary.tabulated(results)


def interpolated(curve: Curve) -> Method:
    """For int16: straight lines between 513 points."""

    def offer(op: Op) -> Iterator[Candidate]:
        with np.errstate(all="ignore"):
            table = knots(lambda x: curve(op, x), _real(op.inputs[0], ENDS), _real(op.output, ENDS))

        def emit(site: Site, outer_axes: int) -> str:
            count = forms.count(op, outer_axes)
            layer = site.struct("tinyengine_interpolate_layer", count=count, table=site.array("table", table))
            return f"tinyengine_unary_integer_interpolate({layer}, {site.input()}, {site.output()});"

        shared: dict[Hashable, int] = {table.tobytes(): table.nbytes}
        return forms.candidates(op, "interpolate_c", emit, 25 * op.output.size, 8, (unary.INTEGER,), shared)

    return Method(offer, (unary.QUANTIZED, symmetric))


def _sqrt_results(op: Op, values: Array) -> Array:
    """The reference fails on negative inputs; here they count as zero."""
    with np.errstate(all="ignore"):
        steps = np.sqrt(np.maximum(_real(op.inputs[0], values), F32(0))) / F32(op.output.scale)
    return _stored(op.output, np.trunc(steps) + op.output.zero_point)


def _rsqrt_factor(op: Op) -> float:
    return 1 / (math.sqrt(op.inputs[0].scale) * op.output.scale)


def _offer_rsqrt_int16(op: Op) -> Iterator[Candidate]:
    return forms.mapping(op, unary.INTEGER, "rsqrt", "rsqrt", 270, scale=fields.scale(_rsqrt_factor(op) / 2**20))


def _rsqrt_results(op: Op, values: Array) -> Array:
    """The reference fails on negative inputs; here they count as zero."""
    x = values - op.inputs[0].zero_point
    multiplier, shift = quantize_multiplier(_rsqrt_factor(op) / 2**20)
    steps = rescale(q31.inverse_root_q20(np.maximum(x, 1)), multiplier, shift)
    return np.where(x > 0, _stored(op.output, steps + op.output.zero_point), 127)


def _q15_multiplier(real: float) -> tuple[int, int]:
    multiplier, shift = quantize_multiplier(real)
    return min((multiplier + 2**15) >> 16, 2**15 - 1), shift


def _hard_swish_results(op: Op, values: Array) -> Array:
    """x * gate in 16 bits, where the gate rises from 0 at -3 to 1 at 3."""
    x, fine_scale = (values - op.inputs[0].zero_point) << 7, op.inputs[0].scale / 128
    multiplier, shift = _q15_multiplier(fine_scale / (3 / 32768))
    gate = np.clip(x << min(max(shift - 1, 0), 16), -(2**15), 2**15 - 1)
    gate = (gate * multiplier + 2**14) >> 15
    gate = np.clip(2 * gate, -(2**15), 2**15 - 1) if shift > 0 else q31.round_shift(gate, -shift)
    multiplier, shift = _q15_multiplier(fine_scale / op.output.scale)
    product = ((gate + 2**15) >> 1) * ((x * multiplier + 2**14) >> 15)
    truncated = np.sign(product) * (np.abs(product) >> 15)
    return _stored(op.output, q31.round_shift(truncated, -shift) + op.output.zero_point)


def hard_swish_shrinks(op: Op) -> str | None:
    """An input scale under 127 times the output's."""
    return None if unary.scale_ratio(op) < 127 else f"its scales give a factor of {unary.scale_ratio(op):g}"


_RSQRT_IN_RANGE = rules.multiplier_in_range(_rsqrt_factor)

SQRT_INT8 = unary.tabulated(_sqrt_results)
RSQRT_INT8 = unary.tabulated(_rsqrt_results, _RSQRT_IN_RANGE)
RSQRT_INT16 = Method(_offer_rsqrt_int16, (unary.QUANTIZED, symmetric, _RSQRT_IN_RANGE))
HARD_SWISH_INT8 = unary.tabulated(_hard_swish_results, hard_swish_shrinks)
