"""Resolves the strides and SAME or VALID padding of convolutions and pools."""

from tinyengine_pio.frontend.schema import damaged
from tinyengine_pio.ir.graph import Axis, Op, Window

_CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
_POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")
WINDOWED = _CONVOLUTIONS + _POOLS


def resolve_window(op: Op) -> Window:
    source, weights = op.optional(0), op.optional(1)
    if source is None or len(source.shape) != 4:
        raise damaged(f"{op} lacks an input of four dimensions")
    if op.kind in _POOLS:
        height, width = op.attrs["filter_height"], op.attrs["filter_width"]
    elif weights is not None and len(weights.shape) == 4:
        height, width = weights.shape[1:3]
    else:
        raise damaged(f"{op} lacks weights of four dimensions")
    if len(op.outputs) != 1 or len(op.output.shape) != 4:
        raise damaged(f"{op} lacks a single output of four dimensions")
    return Window(
        _axis(op, "h", height, source.shape[1], op.output.shape[1]),
        _axis(op, "w", width, source.shape[2], op.output.shape[2]),
    )


def _axis(op: Op, letter: str, taps: int, inputs: int, outputs: int) -> Axis:
    stride, dilation = op.attrs[f"stride_{letter}"], op.attrs.get(f"dilation_{letter}_factor", 1)
    if min(taps, stride, dilation) < 1:
        raise damaged(f"{op} has a window of {taps}, stride {stride} and dilation {dilation}; all must be positive")
    unpadded, padding = Axis(taps, stride, dilation), op.attrs["padding"]
    if padding not in ("SAME", "VALID"):
        raise damaged(f"{op} has the padding {padding}")
    # An Axis leaves the padding after the end to the output's size, so that size must be the right one.
    expected = (inputs - (1 if padding == "SAME" else unpadded.span)) // stride + 1
    if outputs != expected:
        raise damaged(
            f"{op} has the shape {list(op.output.shape)}, but {padding} padding gives {expected}, not {outputs}"
        )
    overhang = unpadded.last(outputs - 1) + 1 - inputs
    return Axis(taps, stride, dilation, pad=max(overhang, 0) // 2)
