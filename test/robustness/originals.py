"""Valid models for the options and the kinds of operator that the tables of cases do not reach."""

import numpy as np
from flatbuffers import flexbuffers

from frontend.composites import nested, several_results
from support.flatbuffer import schema
from support.models import Builder


def images():
    """Fit for input by rows, and for either kind of detection."""
    models = []
    for edge in ("int8", "uint8", "float32"):
        b = Builder()
        x = b.input((1, 6, 4, 3), edge)
        x = b.conv(x if edge == "int8" else b.quantize(x), 6, kernel=3)
        y = b.softmax(b.add(x, b.depthwise(x)))
        models.append(b.build(b.dequantize(y) if edge == "float32" else y))
    return models


def composites():
    return [nested(1), several_results()]


def larq():
    b = Builder()
    bits = b.op(
        "CUSTOM", [b.input((1, 5, 4, 40), "float32")], [b.tensor((1, 5, 4, 2), "int32")], custom_code="LceQuantize"
    )
    constants = [b.constant(b.random.integers(0, 256, (3, 3, 3, 2)), "int32")]
    constants += [b.random_constant((3,), "float32") for _ in ("multipliers", "biases")]
    y = b.op("CUSTOM", [bits, *constants, None], [b.tensor((1, 5, 4, 3), "float32")], custom_code="LceBconv2d")
    options = dict.fromkeys(("stride_height", "stride_width", "dilation_height_factor", "dilation_width_factor"), 1)
    options |= {"channels_in": 40, "padding": 0, "pad_values": 1, "fused_activation_function": 0}
    b.graph.operators[-1].customOptions = list(flexbuffers.Dumps(options))
    return [b.build(y)]


def int4():
    b = Builder()
    y = b.dense(b.conv(b.input((1, 4, 5, 3)), 5, kernel=3), 3, per_channel=False)
    for op in b.graph.operators:
        weights = b.graph.tensors[op.inputs[1]]
        buffer = b.model.buffers[weights.buffer]
        weights.type, buffer.data = schema.TensorType.INT4, np.ascontiguousarray(buffer.data[::2])
    return [b.build(y)]
