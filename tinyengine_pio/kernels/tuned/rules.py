"""What tuned kernels need beyond the rules of the portable ones, which have accepted the operator already."""

import numpy as np

from tinyengine_pio.ir.fixed_point import rescales_in_double
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.tuned.linear import linear_of


def int8_throughout(op: Op) -> str | None:
    """int8 values."""
    return next((f"{t} is {t.dtype}" for t in (*op.inputs[:2], op.output) if t.dtype != np.int8), None)


def quantized_activations(op: Op) -> str | None:
    """int8 activations, or int16 ones with zero points of 0."""
    for tensor in (op.inputs[0], op.output):
        if tensor.dtype != op.output.dtype or tensor.dtype.name not in ("int8", "int16"):
            return f"{tensor} is {tensor.dtype}"
        if tensor.dtype == np.int16 and tensor.zero_point:
            return f"{tensor} has a zero point"
    return None


def own_weights(op: Op) -> str | None:
    """Weights that no dense layer with other scales uses."""
    return "it shares its weights" if op.attrs.get("shares_weights") else None


def shared_weights(op: Op) -> str | None:
    """Weights that dense layers with other scales use too."""
    return None if own_weights(op) else "its weights are its own"


def constant_weights(op: Op) -> str | None:
    """Constant weights with one zero point, and a constant bias."""
    quantization = op.inputs[1].quantization
    if not all(tensor.is_constant for tensor in op.inputs[1:]):
        return "its weights or bias are computed"
    return "its weights' zero points differ" if quantization and len(set(quantization.zero_points)) > 1 else None


def symmetric_weights(op: Op) -> str | None:
    """Weights with a zero point of 0."""
    return "its weights have a zero point" if op.inputs[1].zero_point else None


def fixed_point_scales(op: Op) -> str | None:
    """Not a legacy uint8 dense layer."""
    return "it rescales in double precision" if rescales_in_double(op) else None


def sums_fit(op: Op) -> str | None:
    """Sums that stay within 32 bits for every input."""
    return "a sum could overflow" if linear_of(op).may_overflow else None


def one_group(op: Op) -> str | None:
    """Every output channel reads every input channel."""
    channels = op.inputs[0].shape[-1]
    read = {"CONV_2D": op.inputs[1].shape[-1], "DEPTHWISE_CONV_2D": 1}.get(op.kind, channels)
    return None if read == channels else f"it has {channels // read} groups"


def same_shapes(op: Op) -> str | None:
    """Operands of the output's size."""
    return None if all(tensor.size == op.output.size for tensor in op.inputs) else "it broadcasts"


AFFINE = (constant_weights, fixed_point_scales, sums_fit)
LINEAR = (*AFFINE, symmetric_weights)
PRODUCT_OPERATORS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
