"""The int8 softmax in NumPy, with every rounding of tinyengine_softmax_steps.h."""

import numpy as np

from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.portable.elementwise import q31
from tinyengine_pio.kernels.portable.reducing.softmax import FRACTION_BITS, int8_exponents

NEGLIGIBLE_FROM = 512 << 19  # the sum, in Q19, at which every output rounds to nothing


def softmax(op: Op, values: Array) -> Array:
    multiplier, shift, radius = int8_exponents(op)
    below = values.max(axis=-1, keepdims=True).astype(np.int64) - values
    counts = below <= radius
    weights = counts * q31.exp_of_negative(q31.multiply(-((below * counts) << shift), multiplier), FRACTION_BITS)
    sums = np.minimum(q31.round_shift(weights, 12).sum(axis=-1, keepdims=True), NEGLIGIBLE_FROM)
    headroom = 31 - q31.bit_length(sums)
    steps = q31.round_shift(q31.multiply(q31.reciprocal(sums << headroom), weights), 34 - headroom)
    return np.asarray(np.minimum(steps, 255) - 128)
