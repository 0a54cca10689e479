"""Quantised LOGISTIC and TANH."""

import math
from collections.abc import Iterator

import numpy as np

from tinyengine_pio.ir.fixed_point import quantize_multiplier, rescale
from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.candidate import Candidate
from tinyengine_pio.kernels.portable.elementwise import forms, q31, unary
from tinyengine_pio.kernels.portable.elementwise.method import Method, symmetric

INT16_STEPS_PER_UNIT = 3 * 2**12
INT16_INPUT_SCALES = (2.0**-29, 2.0**17)  # for a shift under 31, and a multiplier within int32


def fixed_output(op: Op) -> str | None:
    """The usual output: steps of 1/256 from -128 (int8 LOGISTIC), 1/128 (int8 TANH) or 1/32768 (int16)."""
    result = op.output
    steps, zero_point = (32768, 0) if result.dtype == np.int16 else (128, 0) if op.kind == "TANH" else (256, -128)
    if abs(result.scale * steps - 1) < 0.01 and result.zero_point == zero_point:
        return None
    return f"the output has scale {result.scale:g} and zero point {result.zero_point}"


def moderate_input(op: Op) -> str | None:
    """An input scale from 2^-29 to 2^17."""
    low, high = INT16_INPUT_SCALES
    return None if low <= op.inputs[0].scale <= high else f"the input has scale {op.inputs[0].scale:g}"


def _results(op: Op, values: Array) -> Array:
    x = values - op.inputs[0].zero_point
    multiplier, shift = quantize_multiplier(min(op.inputs[0].scale, 8.0) * 2**27)
    # From a scale of 8, TFLite Micro's radius is 0, and it takes real zero for minus infinity. LiteRT does not.
    radius = max(math.floor(15 * 2.0 ** (27 - shift)), 1)
    q27 = rescale(np.where(np.abs(x) < radius, x, 0), multiplier, shift)
    inside = q31.round_shift(q31.tanh(q27), 24) if op.kind == "TANH" else q31.round_shift(q31.logistic(q27), 23) - 128
    return np.select([x <= -radius, x >= radius], [-128, 127], np.clip(inside, -128, 127))


def _int16_scaling(op: Op) -> tuple[int, int]:
    """The multiplier and right shift that give the input INT16_STEPS_PER_UNIT."""
    scale = op.inputs[0].scale
    for doublings in (0, 1) if op.kind == "TANH" else (0,):
        if abs(math.log2(scale) + 12 - doublings) < 1e-3:
            return 3 << doublings, 0
    multiplier, shift = scale * INT16_STEPS_PER_UNIT, 0
    while multiplier <= 32767 / 2:
        multiplier, shift = 2 * multiplier, shift + 1
    return int(multiplier), shift


def _offer_int16(op: Op) -> Iterator[Candidate]:
    multiplier, shift = _int16_scaling(op)
    return forms.mapping(op, unary.INTEGER, op.kind.lower(), "s_curve", 65, multiplier=multiplier, shift=shift)


INT8 = unary.tabulated(_results, fixed_output)
INT16 = Method(_offer_int16, (unary.QUANTIZED, symmetric, fixed_output, moderate_input))
