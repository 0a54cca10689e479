"""The rules of layers whose operands are (input, weights, bias)."""

from tinyengine_pio.ir.fixed_point import channel_multipliers, has_wide_sums, rescales_in_double
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Rule
from tinyengine_pio.kernels.portable.weighted.layer import channel_axis, weight_scales

WEIGHT_TYPES = {"int8": ("int8",), "int16": ("int8",), "float32": ("float32", "float16", "int8")}
BIAS_TYPES = {"int8": ("int32",), "int16": ("int64", "int32"), "float32": ("float32",)}
MAX_WIDE_SHIFT = 7


def weight_type(op: Op) -> str | None:
    """int8 weights; for float32 values, also float32 or float16 ones."""
    weights = op.inputs[1]
    return None if weights.dtype.name in WEIGHT_TYPES[op.output.dtype.name] else _described(op, 1)


def constant_filters(op: Op) -> str | None:
    """Constant weights of 4 dimensions."""
    weights = op.inputs[1]
    if not weights.is_constant:
        return f"{weights} is computed at run time"
    return None if len(weights.shape) == 4 else _described(op, 1)


def centred_int16(op: Op) -> str | None:
    """A zero point of 0 for int16 values."""
    tensors = [tensor for tensor in (*op.inputs[:2], op.output) if tensor.dtype.name == "int16"]
    return next((f"{t} has zero point {t.zero_point}" for t in tensors if t.zero_point), None)


def conv_shapes(op: Op) -> str | None:
    """Weights that match the window and the output, and split the channels into equal groups."""
    channels, height, width, depth = op.inputs[1].shape
    groups, rest = divmod(op.inputs[0].shape[3], depth)
    if rest or channels % groups or (height, width, channels) != _window_and_channels(op):
        return shapes(op)
    return None


def depthwise_shapes(op: Op) -> str | None:
    """Weights that match the window and the output, whose channels are the input's times the depth multiplier."""
    multiplier, rest = divmod(op.output.shape[3], op.inputs[0].shape[3])
    if rest or op.inputs[1].shape != (1, *_window_and_channels(op)):
        return shapes(op)
    if (stated := op.attrs.get("depth_multiplier")) and stated != multiplier:
        return f"{shapes(op)} with a depth multiplier of {stated}"
    return None


def dense_shapes(op: Op) -> str | None:
    """Weights in the default format, whole input vectors, and one output vector for each."""
    if (layout := op.attrs.get("weights_format", "DEFAULT")) != "DEFAULT":
        return f"its weights are in format {layout}"
    if len(op.inputs[1].shape) != 2:
        return _described(op, 1)
    channels, depth = op.inputs[1].shape
    vectors, rest = divmod(op.inputs[0].size, depth)
    if rest or op.output.shape[-1:] != (channels,) or op.output.size != vectors * channels:
        return shapes(op)
    return None


def scaled_weights(op: Op) -> str | None:
    """For integer weights, one scale or one for each output channel."""
    weights = op.inputs[1]
    if weights.dtype.kind == "f":
        return None
    if not weights.quantization:
        return f"{weights} is not quantised"
    scales, axis = weights.quantization.scales, weights.quantization.axis
    if len(scales) != 1 and (len(scales), axis) != (op.output.shape[-1], channel_axis(op)):
        return f"{weights} has {len(scales)} scales along axis {axis}"
    if len(scales) != 1 and rescales_in_double(op):
        return f"{weights} is uint8 with {len(scales)} scales"
    return next((f"{weights} has scale {s:g}" for s in scales if not 0 <= s < rules.SCALE_BOUNDS[1]), None)


def weight_zero_points(op: Op) -> str | None:
    """Weights with zero points of 0, except per tensor in uint8 layers and int8 matrix products."""
    weights = op.inputs[1]
    points = weights.quantization.zero_points if weights.quantization and weight_scales(op) else ()
    may_have_one = op.attrs.get("legacy_uint8") or op.kind in ("FULLY_CONNECTED", "BATCH_MATMUL")
    if any(points) and may_have_one and op.output.dtype.name == "int8":
        return rules.quantization_fault(weights)
    return next((f"{weights} has zero point {point}" for point in points if point), None)


def constant_bias(op: Op) -> str | None:
    """No bias, or a constant for each output channel: int32 for int8, int64 or int32 for int16, or float32."""
    bias = op.optional(2)
    if bias and not bias.is_constant:
        return f"{bias} is computed at run time"
    if bias and (bias.dtype.name not in BIAS_TYPES[op.output.dtype.name] or bias.size != op.output.shape[-1]):
        return _described(op, 2)
    return None


def rescaling_in_range(op: Op) -> str | None:
    """Scales that enlarge values by less than 2^29, or 2^7 where int16 is summed in 64 bits."""
    if op.output.dtype.kind == "f":
        return None
    factor = op.inputs[0].scale * max(weight_scales(op)) / op.output.scale
    if factor >= rules.MAX_MULTIPLIER or (has_wide_sums(op) and channel_multipliers(op)[1].max() > MAX_WIDE_SHIFT):
        return f"its scales give a factor of {factor:g}"
    return None


def shapes(op: Op) -> str:
    return f"it maps shape {op.inputs[0].shape} to {op.output.shape} through weights of shape {op.inputs[1].shape}"


def _window_and_channels(op: Op) -> tuple[int, int, int]:
    return op.window.y.taps, op.window.x.taps, op.output.shape[3]


def _described(op: Op, position: int) -> str:
    tensor = op.inputs[position]
    return f"{tensor} is {tensor.dtype.name} of shape {tensor.shape}"


VALUES: tuple[Rule, ...] = (
    rules.types(*WEIGHT_TYPES),
    rules.addressable,
    rules.quantized(),
    centred_int16,
    rules.clamping_activation,
)
PARAMETERS: tuple[Rule, ...] = (scaled_weights, weight_zero_points, constant_bias, rescaling_in_range)
