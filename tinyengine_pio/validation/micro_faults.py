"""The operators that tflite-micro computes wrongly, so that it cannot judge a build. docs/models.md lists them."""

import numpy as np

from tinyengine_pio.ir.graph import Op

_WRONG_CURVE_SCALE = 8  # from here on, an input of zero counts as saturated
_BIAS_POSITIONS = {"TRANSPOSE_CONV": 3, "DEPTHWISE_CONV_2D": 2}


def is_wrong_in_micro(op: Op) -> bool:
    if not (op.inputs and op.outputs):
        return False
    source, result = op.inputs[0], op.output
    if op.kind == "RELU6":
        return source.dtype.kind != "f" and source.quantization != result.quantization
    if op.kind in ("LOGISTIC", "TANH"):
        return source.dtype == np.int8 and source.quantization is not None and source.scale >= _WRONG_CURVE_SCALE
    if op.kind == "SPACE_TO_BATCH_ND":
        return result.zero_point != 0 and result.size > source.size
    if op.kind == "ADD":
        return result.dtype == np.int32 and op.activation != "NONE"
    if op.kind in _BIAS_POSITIONS and (bias := op.optional(_BIAS_POSITIONS[op.kind])):
        return result.dtype.name == "int16" and bias.dtype.name == "int32"
    return False
