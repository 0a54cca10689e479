"""Layers with weights: convolution, depthwise convolution and dense."""

from collections.abc import Hashable, Iterator

import numpy as np

from tinyengine_pio.ir.fixed_point import channel_multipliers
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Field, Kernel, Rows, Site, Unit
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.targets import Target

FILTER = Unit("filter", 190)
CONV_UNITS = (Unit("conv", 330), FILTER)
DEPTHWISE_UNITS = (Unit("depthwise", 290), FILTER)
DENSE_UNITS = (Unit("dense", 80), FILTER)

OUTPUT_CYCLES = 75  # tinyengine_filter_output and the loop around it
DOT_CYCLES = 45  # one call of tinyengine_dot, without its products
PRODUCT_CYCLES = 9


def constant_weights(op: Op) -> str | None:
    """Constant int8 weights, of 4 dimensions or, in a dense layer, of 2."""
    weights = op.inputs[1]
    if not weights.is_constant:
        return f"{weights.name!r} is computed at run time"
    if weights.dtype != np.int8 or len(weights.shape) != (2 if op.kind == "FULLY_CONNECTED" else 4):
        return f"{weights.name!r} is {weights.dtype.name} of shape {weights.shape}"
    return None


def conv_shapes(op: Op) -> str | None:
    """Weights that match the window and the output, and split the channels into equal groups."""
    channels, height, width, depth = op.inputs[1].shape
    groups, rest = divmod(op.inputs[0].shape[3], depth)
    if rest or channels % groups or (height, width, channels) != _window_and_channels(op):
        return _shapes(op)
    return None


def depthwise_shapes(op: Op) -> str | None:
    """Weights that match the window and the output, whose channels are the input's times the depth multiplier."""
    multiplier, rest = divmod(op.output.shape[3], op.inputs[0].shape[3])
    if rest or op.inputs[1].shape != (1, *_window_and_channels(op)):
        return _shapes(op)
    if (stated := op.attrs.get("depth_multiplier")) and stated != multiplier:
        return f"{_shapes(op)} with a depth multiplier of {stated}"
    return None


def dense_shapes(op: Op) -> str | None:
    """Weights in the default format, whole input vectors, and one output vector for each."""
    if (layout := op.attrs.get("weights_format", "DEFAULT")) != "DEFAULT":
        return f"its weights are in format {layout}"
    channels, depth = op.inputs[1].shape
    vectors, rest = divmod(op.inputs[0].size, depth)
    if rest or op.output.shape[-1:] != (channels,) or op.output.size != vectors * channels:
        return _shapes(op)
    return None


def symmetric_weights(op: Op) -> str | None:
    """Weights with zero points of 0, and one scale or one for each output channel."""
    weights = op.inputs[1]
    if not weights.quantization:
        return f"{weights.name!r} is not quantised"
    scales, axis = weights.quantization.scales, weights.quantization.axis
    channel_axis = 3 if op.kind == "DEPTHWISE_CONV_2D" else 0
    if len(scales) != 1 and (len(scales), axis) != (op.output.shape[-1], channel_axis):
        return f"{weights.name!r} has {len(scales)} scales along axis {axis}"
    for scale in scales:
        if not 0 <= scale < rules.SCALE_BOUNDS[1]:
            return f"{weights.name!r} has scale {scale:g}"
    return next(
        (f"{weights.name!r} has zero point {point}" for point in weights.quantization.zero_points if point), None
    )


def constant_bias(op: Op) -> str | None:
    """No bias, or a constant int32 for each output channel."""
    bias = op.optional(2)
    if bias and not bias.is_constant:
        return f"{bias.name!r} is computed at run time"
    if bias and (bias.dtype != np.int32 or bias.size != op.output.shape[-1]):
        return f"{bias.name!r} is {bias.dtype.name} of shape {bias.shape}"
    return None


def _window_and_channels(op: Op) -> tuple[int, int, int]:
    return op.window.y.taps, op.window.x.taps, op.output.shape[3]


def _shapes(op: Op) -> str:
    return f"it maps shape {op.inputs[0].shape} to {op.output.shape} through weights of shape {op.inputs[1].shape}"


def _weight_scales(op: Op) -> tuple[float, ...]:
    quantization = op.inputs[1].quantization
    assert quantization
    return quantization.scales


def _filter(op: Op, site: Site) -> dict[str, Field]:
    """A tinyengine_filter."""
    multipliers, shifts = channel_multipliers(op)
    count = len(_weight_scales(op))
    return {
        "weights": site.input(1),
        "bias": site.input(2) if op.optional(2) else "NULL",
        "multipliers": site.array("multipliers", multipliers[:count].astype(np.int32)),
        "shifts": site.array("shifts", shifts[:count].astype(np.int8)),
        "channels": op.output.shape[-1],
        "per_channel": int(count > 1),
        "input_zero_point": op.inputs[0].zero_point,
        "output": fields.output_range(op),
    }


def _own_flash(op: Op) -> int:
    return 64 + 5 * len(_weight_scales(op))


def _parameters(op: Op) -> dict[Hashable, int]:
    return {tensor.storage: tensor.nbytes for tensor in op.inputs[1:]}


def _by_rows(op: Op, name: str, units: tuple[Unit, ...], sum_cycles: int, **shape: int) -> Candidate:
    def emit(site: Site) -> str:
        layer = site.struct(
            f"tinyengine_{name}_layer",
            filter=_filter(op, site),
            x=fields.x_axis(op),
            rows=op.window.y.taps,
            input_channels=op.inputs[0].shape[3],
            **shape,
        )
        return f"tinyengine_{name}_row({layer}, {site.rows()}, {site.output()});"

    return Candidate(
        f"{name}_c",
        emit,
        cycles=op.output.size * (sum_cycles + OUTPUT_CYCLES),
        flash=_own_flash(op),
        units=units,
        shared=_parameters(op),
        rows=Rows(axis=op.window.y, table=True),
    )


def _offer_conv(op: Op, target: Target) -> Iterator[Candidate]:
    channels, height, width, depth = op.inputs[1].shape
    groups = op.inputs[0].shape[3] // depth
    runs = 1 if groups == op.window.x.dilation == 1 else width
    cycles = 30 + height * (runs * DOT_CYCLES + width * depth * PRODUCT_CYCLES)
    yield _by_rows(op, "conv", CONV_UNITS, cycles, depth=depth, group_channels=channels // groups)


def _offer_depthwise(op: Op, target: Target) -> Iterator[Candidate]:
    _, height, width, channels = op.inputs[1].shape
    cycles = 20 + height * (24 + width * 14)
    yield _by_rows(op, "depthwise", DEPTHWISE_UNITS, cycles, multiplier=channels // op.inputs[0].shape[3])


def _offer_dense(op: Op, target: Target) -> Iterator[Candidate]:
    depth = op.inputs[1].shape[1]

    def emit(site: Site) -> str:
        vectors = op.inputs[0].size // depth
        layer = site.struct("tinyengine_dense_layer", filter=_filter(op, site), vectors=vectors, depth=depth)
        return f"tinyengine_dense({layer}, {site.input()}, {site.output()});"

    cycles = op.output.size * (DOT_CYCLES + depth * PRODUCT_CYCLES + OUTPUT_CYCLES)
    yield Candidate("dense_c", emit, cycles, flash=_own_flash(op), units=DENSE_UNITS, shared=_parameters(op))


_TENSORS = (
    rules.operands(2, optional=1),
    rules.types("int8"),
    rules.addressable,
    rules.quantized(),
    rules.clamping_activation,
    constant_weights,
)
_SPATIAL = (*_TENSORS, rules.images, rules.sliding_window)
_PARAMETERS = (
    symmetric_weights,
    constant_bias,
    rules.multiplier_in_range(lambda op: op.inputs[0].scale * max(_weight_scales(op)) / op.output.scale),
)

CONV = Kernel("conv_c", ("CONV_2D",), (*_SPATIAL, conv_shapes, *_PARAMETERS), _offer_conv)
DEPTHWISE = Kernel("depthwise_c", ("DEPTHWISE_CONV_2D",), (*_SPATIAL, depthwise_shapes, *_PARAMETERS), _offer_depthwise)
DENSE = Kernel("dense_c", ("FULLY_CONNECTED",), (*_TENSORS, dense_shapes, *_PARAMETERS), _offer_dense)
