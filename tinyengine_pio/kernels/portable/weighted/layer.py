"""What every kernel reads from a layer whose operands are (input, weights, bias)."""

from collections.abc import Hashable

import numpy as np

from tinyengine_pio.ir.fixed_point import ACTIVATION_BOUNDS
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.candidate import Field


def weight_scales(op: Op) -> tuple[float, ...]:
    """Empty for float weights."""
    weights = op.inputs[1]
    return weights.quantization.scales if weights.quantization and weights.dtype.kind != "f" else ()


def constant_bytes(op: Op) -> dict[Hashable, int]:
    return {tensor.storage: tensor.nbytes for tensor in op.inputs if tensor.is_constant}


def float_bounds(op: Op) -> dict[str, Field]:
    """Where there can be a fused activation, even NONE makes infinities finite."""
    largest = np.inf if op.kind == "BATCH_MATMUL" else np.finfo(np.float32).max
    low, high = np.clip(ACTIVATION_BOUNDS[op.activation], -largest, largest).tolist()
    return {"low": low, "high": high}
