"""The two tables of the int16 softmax. Every float32 rounding is the reference's."""

from collections.abc import Callable
from functools import cache

import numpy as np

from tinyengine_pio.ir.graph import Array

SEGMENTS = 512


def _rounded(values: Array) -> Array:
    result: Array = np.trunc(values.astype(np.float64) + np.copysign(0.5, values)).astype(np.float32)
    return result


def _sampled(function: Callable[[Array], Array], width: int, zero_point: int) -> Array:
    """In Q15, across the int16 inputs of a range `width` wide. Samples lean to halve the error between them."""
    scale, output_scale = np.float32(width) / np.float32(65535), np.float32(2) / np.float32(65535)
    low, high = scale * np.float32(-32768 - zero_point), scale * np.float32(32767 - zero_point)
    gain = np.float32(65536) / (output_scale * np.float32(32767) - output_scale * np.float32(-32768))
    step = (high - low) / np.float32(SEGMENTS)
    knots = low + np.arange(SEGMENTS + 1, dtype=np.float32) * step
    exact = function(knots) * gain
    samples = _rounded(exact[:-1])
    middles = _rounded(function(knots[:-1] + step / np.float32(2)) * gain)
    errors = _rounded((exact[1:] + samples) / np.float32(2)) - middles
    last = _rounded(function(np.array([high])) * gain)
    table: Array = np.concatenate([samples - _rounded(errors / 2), last]).clip(-32768, 32767).astype(np.int16)
    return table


@cache
def int16_tables() -> dict[str, Array]:
    return {
        # NumPy's float32 exp varies with the CPU.
        "exponentials": _sampled(lambda x: np.exp(x.astype(np.float64)).astype(np.float32), 10, 32767),
        "reciprocals": _sampled(lambda x: 1 / (1 + x), 1, -32768),
    }
