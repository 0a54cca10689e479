"""How much arithmetic an operator is."""

from tinyengine_pio.ir.graph import Op


def macs(op: Op) -> int:
    """Multiply-accumulates of the operators that have weights, padding included."""
    if op.kind in ("CONV_2D", "WINOGRAD_CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"):
        return op.output.size * op.inputs[1].size // op.output.shape[-1]
    if op.kind == "LceBconv2d":  # its operands hold 32 channels a word
        filters, height, width, words = op.inputs[1].shape
        depth = op.attrs["channels_in"] * words // op.inputs[0].shape[-1]
        return op.output.size // op.output.shape[-1] * filters * height * width * int(depth)
    if op.kind == "TRANSPOSE_CONV":
        return op.inputs[2].size * op.inputs[1].size // op.inputs[2].shape[-1]
    if op.kind == "BATCH_MATMUL":
        return op.output.size * op.inputs[0].shape[-2 if op.attrs.get("adj_x") else -1]
    if op.kind in ("UNIDIRECTIONAL_SEQUENCE_LSTM", "SVDF"):
        matrices = sum(tensor.size for tensor in op.inputs[1:] if tensor.is_constant and len(tensor.shape) == 2)
        return op.output.size // op.output.shape[-1] * matrices
    return 0
