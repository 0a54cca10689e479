"""Has float layers read float16 and int8 weights as they are stored, before folding would widen them in flash."""

from dataclasses import replace

from tinyengine_pio.ir.graph import Graph, Op, Tensor
from tinyengine_pio.kernels.portable.weighted.layer import channel_axis
from tinyengine_pio.passes.rewrite import drop_unused

LAYERS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV", "BATCH_MATMUL")


def keep_weights_small(graph: Graph) -> Graph:
    return drop_unused(replace(graph, ops=tuple(_rewired(op, graph) for op in graph.ops)))


def _rewired(op: Op, graph: Graph) -> Op:
    weights = op.optional(1)
    if op.kind not in LAYERS or not op.optional(0) or weights is None or weights.dtype.name != "float32":
        return op
    widening = graph.producers.get(weights)
    stored = widening.optional(0) if widening and widening.kind == "DEQUANTIZE" else None
    if stored and stored.is_constant and stored.shape == weights.shape and _can_read(op, stored):
        return replace(op, operands=(op.operands[0], stored, *op.operands[2:]))
    return op


def _can_read(op: Op, stored: Tensor) -> bool:
    quantization = stored.quantization
    if len(op.outputs) != 1 or op.output.dtype.name != "float32":
        return False
    if stored.dtype.name != "int8" or not quantization:
        return stored.dtype.name == "float16"
    return not any(quantization.zero_points) and (
        len(quantization.scales) == 1 or quantization.axis == channel_axis(op)
    )
