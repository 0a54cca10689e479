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


def round_all_half_away(values: Array) -> Array:
    """The results keep the values' type."""
    return np.asarray(np.trunc(values + np.copysign(0.5, values)))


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


def rescale_in_float(values: Array, multiplier: Array | int, shift: Array | int) -> Array:
    """The same product in single precision, truncated. The multiplier has 24 significant bits."""
    scale = np.asarray(multiplier * 2.0 ** (shift - 31), np.float32)
    result: Array = (np.asarray(values).astype(np.float32) * scale).clip(-(2**31), 2**31).astype(np.int64)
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
    factors = [source.scale * scale / op.output.scale for scale in weights.quantization.scales]
    if rescales_in_float(op):
        factors = [float(np.float32(factor)) for factor in factors]
    pairs = np.array([quantize_multiplier(factor) for factor in factors], np.int64)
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


def rescales_in_float(op: Op) -> bool:
    """Whether `requantize: float` applies to a layer."""
    return bool(op.attrs.get("float_requantize"))


def rescale_sums(op: Op, sums: Array) -> Array:
    """A layer's 32-bit sums, whose last axis is its channels, as steps from the output's zero point."""
    return (rescale_in_float if rescales_in_float(op) else rescale)(sums, *channel_multipliers(op))


def short_multipliers(multipliers: Array) -> Array:
    """Multipliers cut to 16 bits: real = multiplier * 2**(shift - 15)."""
    short: Array = np.minimum((multipliers + 2**15) >> 16, 2**15 - 1)
    return short
