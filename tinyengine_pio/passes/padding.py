"""Folds PAD into the convolutions that read it, so that the padded tensor never exists."""

from dataclasses import replace

from tinyengine_pio.ir.graph import Graph, Op, Window
from tinyengine_pio.passes.rewrite import drop_unused


def fold_padding(graph: Graph) -> Graph:
    return drop_unused(replace(graph, ops=tuple(_folded(op, graph) for op in graph.ops)))


def _folded(op: Op, graph: Graph) -> Op:
    # Pools are left alone: they skip their own padding, whereas PAD's counts as data.
    while op.kind in ("CONV_2D", "DEPTHWISE_CONV_2D"):
        pad = graph.producers.get(op.inputs[0])
        if not pad or pad.kind != "PAD" or pad.optional(2) or pad.inputs[0].quantization != pad.output.quantization:
            break
        batch, (top, _), (left, _), channels = pad.inputs[1].values.tolist()
        if any(batch) or any(channels):
            break
        y, x = op.window.y, op.window.x
        window = Window(replace(y, pad=y.pad + top), replace(x, pad=x.pad + left))
        operands = (pad.inputs[0], *op.operands[1:])
        op = replace(op, operands=operands, window=window, attrs={**op.attrs, "padding": "EXPLICIT"})
    return op
