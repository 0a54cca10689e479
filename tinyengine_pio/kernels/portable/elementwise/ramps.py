"""Quantised functions that are two straight lines meeting at zero, then a clamp: the RELUs, ABS and NEG.

All follow their scales and zero points. TFLite Micro's RELU6 and LiteRT's NEG ignore those, which is wrong.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tinyengine_pio.ir.fixed_point import ACTIVATION_BOUNDS, quantize_multiplier, rescale, round_half_away
from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.elementwise import forms, unary
from tinyengine_pio.kernels.portable.elementwise.method import Method, symmetric

BOUNDS = ACTIVATION_BOUNDS | {"RELU_0_TO_1": (0.0, 1.0)}


@dataclass(frozen=True)
class Ramps:
    above: float
    below: float
    below_sign: int  # applied after rounding
    low: int
    high: int


def slope(op: Op) -> float:
    return float(op.attrs.get("alpha", 0.0))


def finite_slope(op: Op) -> str | None:
    """A slope of magnitude under 2^20."""
    return None if abs(slope(op)) < 2**20 else f"its slope is {slope(op)}"


def _bound(op: Op, real: float) -> int:
    limits = np.iinfo(op.output.dtype)
    steps = float(np.clip(np.float32(real) / np.float32(op.output.scale), -(2**20), 2**20))
    return min(max(op.output.zero_point + round_half_away(steps), int(limits.min)), int(limits.max))


def _ramps(op: Op) -> Ramps:
    low, high = (_bound(op, real) for real in BOUNDS.get(op.kind, (-math.inf, math.inf)))
    ratio = unary.scale_ratio(op)
    if op.kind == "LEAKY_RELU":
        leak = ratio * slope(op)
        return Ramps(ratio, abs(leak), -1 if leak < 0 else 1, low, high)
    return Ramps(-ratio if op.kind == "NEG" else ratio, -ratio if op.kind in ("ABS", "NEG") else ratio, 1, low, high)


def _results(op: Op, values: Array) -> Array:
    ramps, x = _ramps(op), values - op.inputs[0].zero_point
    above, below = (rescale(x, *quantize_multiplier(factor)) for factor in (ramps.above, ramps.below))
    steps = np.where(x < 0, ramps.below_sign * below, above)
    return np.asarray(np.clip(steps + op.output.zero_point, ramps.low, ramps.high))


def _offer_int16(op: Op) -> Iterator[Candidate]:
    ramps = _ramps(op)
    slopes = {"above": fields.scale(ramps.above), "below": fields.scale(ramps.below)}
    return forms.mapping(
        op, unary.INTEGER, "ramps", "ramps", 60, **slopes, below_sign=ramps.below_sign, low=ramps.low, high=ramps.high
    )


_IN_RANGE = rules.multiplier_in_range(lambda op: unary.scale_ratio(op) * max(abs(slope(op)), 1))

INT8 = unary.tabulated(_results, _IN_RANGE)
INT16 = Method(_offer_int16, (unary.QUANTIZED, symmetric, _IN_RANGE))
