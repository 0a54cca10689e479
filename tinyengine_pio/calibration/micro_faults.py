"""The operators that tflite-micro computes wrongly, so that it cannot judge a build. docs/models.md lists them."""

import numpy as np

from tinyengine_pio.ir.graph import Op

_COARSE_SCALE = 8  # from here on its LOGISTIC and TANH take an input of 0 for minus infinity


def is_wrong_in_micro(op: Op) -> bool:
    """Whether it gives a wrong result in place of an error. An operator that nothing reads may be malformed."""
    if not op.inputs or not op.outputs:
        return False
    source, result, bias = op.inputs[0], op.output, op.inputs[-1]
    scales = source.quantization.scales if source.quantization else ()
    match op.kind:
        case "RELU6":
            return source.dtype.kind != "f" and source.quantization != result.quantization
        case "LOGISTIC" | "TANH":
            return source.dtype == np.int8 and any(scale >= _COARSE_SCALE for scale in scales)
        case "SPACE_TO_BATCH_ND":  # it pads with 0
            return result.zero_point != 0 and result.size != source.size
        case "ADD":
            return result.dtype == np.int32 and op.activation != "NONE"
        case "DEQUANTIZE":  # it uses the first scale for every channel
            return len(scales) > 1
        case "TRANSPOSE_CONV" | "DEPTHWISE_CONV_2D" if result.dtype == np.int16:  # it reads any bias as int64
            return bias.dtype == np.int32
    # It reads the bytes of a dynamic-range layer's weights as floats.
    return source.dtype.kind == "f" and any(tensor.dtype == np.int8 for tensor in op.inputs)
