"""What every kernel reads from a layer whose operands are (input, weights, bias)."""

from collections.abc import Hashable

from tinyengine_pio.ir.graph import Op


def weight_scales(op: Op) -> tuple[float, ...]:
    """Empty for float weights."""
    weights = op.inputs[1]
    return weights.quantization.scales if weights.quantization and weights.dtype.kind != "f" else ()


def constant_bytes(op: Op) -> dict[Hashable, int]:
    return {tensor.storage: tensor.nbytes for tensor in op.inputs if tensor.is_constant}


def channel_axis(op: Op) -> int:
    """The axis of the weights along which the output channels run."""
    if op.kind == "BATCH_MATMUL":
        return len(op.inputs[1].shape) - (2 if op.attrs.get("adj_y") else 1)
    return 3 if op.kind == "DEPTHWISE_CONV_2D" else 0
