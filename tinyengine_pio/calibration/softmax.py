"""The int8 softmax in NumPy, with every rounding of tinyengine_softmax_steps.h."""

import numpy as np

from tinyengine_pio.ir.fixed_point import quantize_multiplier
from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.portable.reducing.softmax import FRACTION_BITS

INT32_MAX = 2**31 - 1
QUARTER = 1 << 24  # in Q26
EXP_OF_QUARTERS = (1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242)  # e^(-1/4), e^(-1/2), ...
NEGLIGIBLE_FROM = 512 << 19  # the sum, in Q19, at which every output rounds to nothing


def softmax(op: Op, values: Array) -> Array:
    step = min(float(op.attrs["beta"]) * op.inputs[0].scale * 2**FRACTION_BITS, INT32_MAX)
    multiplier, shift = quantize_multiplier(step)
    below = values.max(axis=-1, keepdims=True).astype(np.int64) - values
    counts = below <= (31 << FRACTION_BITS) >> shift
    weights = np.asarray(counts * _exp(_product(-((below * counts) << shift), multiplier)), np.int64)
    sums = np.minimum(((weights + 2048) >> 12).sum(axis=-1, keepdims=True), NEGLIGIBLE_FROM)
    headroom = 31 - np.frexp(sums)[1].astype(np.int64)
    steps = ((_product(_half_reciprocal(sums << headroom), weights) >> (33 - headroom)) + 1) >> 1
    return np.asarray(np.minimum(steps, 255) - 128)


def _product(a: Array, b: Array | int) -> Array:
    return np.asarray(np.asarray(a * b + 2**30, np.int64) >> 31)


def _exp(x: Array) -> Array:
    """From Q26 to Q31."""
    fraction = (x & (QUARTER - 1)) - QUARTER
    d = fraction * 32 + (1 << 28)
    d2 = _product(d, d)
    higher = _product(((_product(d2, d2) + 2) >> 2) + _product(d2, d), 715827883) + d2
    result = 1895147668 + _product(d + ((higher + 1) >> 1), 1895147668)
    for bit, factor in enumerate(EXP_OF_QUARTERS):
        result = np.where((fraction - x) & (QUARTER << bit), _product(result, factor), result)
    return np.where(x == 0, INT32_MAX, result)


def _half_reciprocal(half: Array) -> Array:
    estimate = 1515870810 + _product(half, -1010580540)
    for _ in range(3):
        estimate = estimate + 4 * _product(estimate, (1 << 29) - _product(half, estimate))
    return np.asarray(np.minimum(2 * estimate, INT32_MAX))
