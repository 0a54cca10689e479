"""TFLite Micro's integer arithmetic, on NumPy arrays of int64."""

import math

import numpy as np

from tinyengine_pio.ir.graph import Array, Op, Tensor

ACTIVATION_BOUNDS = {
    "NONE": (-math.inf, math.inf),
    "RELU": (0.0, math.inf),
    "RELU6": (0.0, 6.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
}


def round_half_away(value: float) -> int:
    whole = math.trunc(value)
    return whole + (int(math.copysign(1, value)) if abs(value - whole) >= 0.5 else 0)


def quantize_multiplier(real: float) -> tuple[int, int]:
    """(multiplier, shift) with real = multiplier * 2**(shift - 31)."""
    fraction, shift = math.frexp(real)
    multiplier = round_half_away(fraction * 2**31)
    if multiplier == 2**31:
        multiplier, shift = 2**30, shift + 1
    return (0, 0) if shift < -31 else (multiplier, shift)


def rescale(values: Array, multiplier: Array | int, shift: Array | int) -> Array:
    """values * multiplier * 2**(shift - 31), rounded twice as the reference kernels do."""
    left, right = np.maximum(shift, 0).astype(np.int64), np.maximum(np.negative(shift), 0).astype(np.int64)
    shifted = (np.asarray(values, np.int64) << left).astype(np.int32).astype(np.int64)
    high = (shifted * multiplier + 2**30) >> 31
    result: Array = (2 * high + (1 << right) - (high < 0)) >> (right + 1)
    return result


def activation_range(activation: str, output: Tensor) -> tuple[int, int]:
    """The least and greatest quantised value that a fused activation lets through."""
    limits = np.iinfo(output.dtype)

    def quantized(bound: float) -> int:
        steps = float(np.clip(np.float32(bound) / np.float32(output.scale), -(2**20), 2**20))
        return min(max(output.zero_point + round_half_away(steps), int(limits.min)), int(limits.max))

    low, high = ACTIVATION_BOUNDS[activation]
    return quantized(low), quantized(high)


def channel_multipliers(op: Op) -> tuple[Array, Array]:
    """The multiplier and shift of each output channel of a convolution or dense layer."""
    source, weights = op.inputs[:2]
    assert weights.quantization
    products = [source.scale * scale for scale in weights.quantization.scales]
    pairs = np.array([quantize_multiplier(product / op.output.scale) for product in products], np.int64)
    pairs = np.broadcast_to(pairs, (op.output.shape[-1], 2))
    return pairs[:, 0], pairs[:, 1]


def has_wide_sums(op: Op) -> bool:
    """Whether a layer with weights sums in 64 bits, and rounds once after a multiplier from `short_multipliers`."""
    if op.output.dtype != np.int16:
        return False
    if op.kind == "DEPTHWISE_CONV_2D":  # the reference has no other form of it
        return True
    if bias := op.optional(2):
        return bias.dtype.name == "int64"
    return op.kind == "TRANSPOSE_CONV" or op.attrs.get("quantized_bias_type") != "INT32"


def rescales_in_double(op: Op) -> bool:
    """Whether a layer's output is round(sum * factor) in double precision, as in LiteRT's uint8 dense layer."""
    return op.kind == "FULLY_CONNECTED" and op.output.dtype == np.int8 and bool(op.attrs.get("legacy_uint8"))


def short_multipliers(multipliers: Array) -> Array:
    """Multipliers cut to 16 bits: real = multiplier * 2**(shift - 15)."""
    short: Array = np.minimum((multipliers + 2**15) >> 16, 2**15 - 1)
    return short
