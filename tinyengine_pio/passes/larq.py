"""Turns Larq Compute Engine's custom operators into kinds of their own, which their kernels' rules then check."""

import struct
from dataclasses import replace
from typing import Any

from flatbuffers import flexbuffers

from tinyengine_pio.frontend.schema import damaged
from tinyengine_pio.frontend.windows import resolve_window
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.portable.larq import convolution, packed

PADDINGS = dict(enumerate(("SAME", "VALID")))
ACTIVATIONS = dict(enumerate(("NONE", "RELU", "RELU_N1_TO_1", "RELU6")))
_SLIDING = ("stride_height", "stride_width", "padding")
_DILATIONS = ("dilation_height_factor", "dilation_width_factor")
OPTIONS = {
    packed.QUANTIZE: (),
    packed.DEQUANTIZE: (),
    packed.POOL: (*_SLIDING, "filter_height", "filter_width"),
    convolution.KIND: (*_SLIDING, *_DILATIONS, "channels_in", "pad_values", "fused_activation_function"),
}
SCHEMA_NAMES = {
    "stride_height": "stride_h",
    "stride_width": "stride_w",
    "dilation_height_factor": "dilation_h_factor",
    "dilation_width_factor": "dilation_w_factor",
}
# The flatbuffers package has no verifier.
_PARSING_ERRORS = (struct.error, ArithmeticError, AssertionError, LookupError, TypeError, ValueError)


def as_larq(op: Op) -> Op:
    """Any other custom operator is returned as it is."""
    kind = op.attrs["custom_code"]
    if kind not in OPTIONS:
        return op
    op = replace(op, kind=kind)
    attrs: dict[str, Any] = {SCHEMA_NAMES.get(key, key): _option(op, key) for key in OPTIONS[kind]}
    if not attrs:
        return op
    attrs["padding"] = PADDINGS.get(attrs["padding"], attrs["padding"])
    activation = attrs.get("fused_activation_function", 0)
    op = replace(op, attrs={**op.attrs, **attrs}, activation=ACTIVATIONS.get(activation, str(activation)))
    return replace(op, window=resolve_window(replace(op, kind="MAX_POOL_2D") if kind == packed.POOL else op))


def _option(op: Op, key: str) -> int:
    try:
        value = flexbuffers.GetRoot(op.attrs["custom_options"]).AsMap[key]
        if value.IsInt:
            return int(value.AsInt)
    except _PARSING_ERRORS:
        pass
    raise damaged(f"{op} lacks the integer option {key}")
