"""Conditions that several kernels share. Models are untrusted: a rule assumes only what earlier ones have checked."""

from collections.abc import Callable

import numpy as np

from tinyengine_pio.ir.fixed_point import ACTIVATION_BOUNDS
from tinyengine_pio.ir.graph import Op, Tensor
from tinyengine_pio.kernels.candidate import Rule

MAX_RANK = 5
MAX_OFFSET = 2**30  # so that the sum of two offsets fits in int32
MAX_MULTIPLIER = 2.0**29  # its left shift stays under 31, even after rounding
MAX_WINDOW = 2**15 - 1
MAX_SUMMED = 2**23  # differences of bytes that add up in int32
SCALE_BOUNDS = (1e-30, 1e18)  # products and quotients of these stay finite in float32


def stating(condition: str) -> Callable[[Rule], Rule]:
    """Gives a rule that is made from parameters the docstring that states it."""

    def describe(rule: Rule) -> Rule:
        rule.__doc__ = condition
        return rule

    return describe


def operands(required: int, optional: int = 0) -> Rule:
    count = f"{required} or {required + optional}" if optional else str(required)

    @stating(f"{count} input{'' if count == '1' else 's'} and 1 output.")
    def rule(op: Op) -> str | None:
        if not required <= len(op.operands) <= required + optional or len(op.outputs) != 1:
            return f"it has {len(op.operands)} inputs and {len(op.outputs)} outputs"
        return next((f"input {i} is absent" for i in range(required) if op.operands[i] is None), None)

    return rule


def addressable(op: Op) -> str | None:
    """Tensors that are not empty, and smaller than 1 GB."""
    for tensor in (*op.inputs, op.output):
        # An empty list is a valid argument: the axes of no reduction, or the shape of a scalar.
        is_list = tensor is not op.inputs[0] and tensor.is_constant and tensor.dtype.name in ("int32", "int64")
        if min(tensor.shape, default=1) < (0 if is_list else 1) or tensor.nbytes >= MAX_OFFSET:
            return f"{tensor} has shape {tensor.shape}"
    return None


def types(*names: str, inputs: int = 1) -> Rule:
    """The first `inputs` operands and the output have one type, which is among `names`."""

    @stating(f"{names[0]} values." if len(names) == 1 else f"Values of one type: {', '.join(names)}.")
    def rule(op: Op) -> str | None:
        tensors = (*op.inputs[:inputs], op.output)
        for tensor in tensors:
            if tensor.dtype.name not in names or tensor.dtype != tensors[0].dtype:
                return f"{tensor} is {tensor.dtype.name}"
        return None

    return rule


def quantized(inputs: int = 1) -> Rule:
    """Those of the first `inputs` operands and the output that hold integers are quantised."""

    @stating("One positive scale and one zero point within its type for each integer tensor.")
    def rule(op: Op) -> str | None:
        tensors = [tensor for tensor in (*op.inputs[:inputs], op.output) if tensor.dtype.kind != "f"]
        return next(filter(None, map(quantization_fault, tensors)), None)

    return rule


def quantization_fault(tensor: Tensor) -> str | None:
    if not tensor.quantization:
        return f"{tensor} is not quantised"
    scales, zero_points = len(tensor.quantization.scales), len(tensor.quantization.zero_points)
    if (scales, zero_points) != (1, 1):
        return f"{tensor} has {scales} scales and {zero_points} zero points"
    if not SCALE_BOUNDS[0] < tensor.scale < SCALE_BOUNDS[1]:
        return f"{tensor} has scale {tensor.scale:g}"
    limits = np.iinfo(tensor.dtype)
    if not limits.min <= tensor.zero_point <= limits.max:
        return f"{tensor} has zero point {tensor.zero_point}"
    return None


def constant_indices(position: int, what: str) -> Rule:
    @stating(f"Constant integer {what}.")
    def rule(op: Op) -> str | None:
        tensor = op.inputs[position]
        if not tensor.is_constant:
            return f"{tensor} is computed at run time"
        return None if tensor.dtype.name in ("int32", "int64") else f"{tensor} is {tensor.dtype.name}"

    return rule


def multiplier_in_range(real: Callable[[Op], float]) -> Rule:
    """`real` gives the greatest factor by which the operator rescales."""

    @stating("Scales that enlarge values by less than 2^29.")
    def rule(op: Op) -> str | None:
        return None if real(op) < MAX_MULTIPLIER else f"its scales give a factor of {real(op):g}"

    return rule


def output_shape(expected: Callable[[Op], tuple[int, ...]]) -> Rule:
    @stating("An output of the shape that the inputs imply.")
    def rule(op: Op) -> str | None:
        # Converters write a scalar either way.
        if (op.output.shape or (1,)) != (expected(op) or (1,)):
            return f"the output has shape {op.output.shape}, not {expected(op)}"
        return None

    return rule


same_shape = output_shape(lambda op: op.inputs[0].shape)


def limited_rank(op: Op) -> str | None:
    """At most 5 dimensions."""
    tensor = max((*op.inputs, op.output), key=lambda tensor: len(tensor.shape))
    return f"{tensor} has shape {tensor.shape}" if len(tensor.shape) > MAX_RANK else None


def clamping_activation(op: Op) -> str | None:
    """A fused activation of NONE, RELU, RELU6 or RELU_N1_TO_1."""
    return None if op.activation in ACTIVATION_BOUNDS else f"its activation is {op.activation}"


def images(op: Op) -> str | None:
    """An input and an output of 4 dimensions, with the same batch."""
    source, result = op.inputs[0].shape, op.output.shape
    if len(source) != 4 or len(result) != 4 or source[0] != result[0]:
        return f"it maps shape {source} to {result}"
    return None


def sliding_window(op: Op) -> str | None:
    """Window sizes, strides and dilations from 1 to 32767, and the output size that they and the padding imply."""
    source, padding = op.inputs[0], op.attrs.get("padding")
    for axis, inputs, outputs in zip((op.window.y, op.window.x), source.shape[1:3], op.output.shape[1:3], strict=True):
        if not all(1 <= value <= MAX_WINDOW for value in (axis.taps, axis.stride, axis.dilation)):
            return f"its window has size {axis.taps}, stride {axis.stride} and dilation {axis.dilation}"
        reach = max(axis.pad + axis.last(outputs - 1), axis.dilation * source.shape[3])
        if axis.pad < 0 or max(axis.pad, reach) >= MAX_OFFSET:
            return f"its window has padding {axis.pad} and reaches across {reach} elements"
        if padding == "EXPLICIT":
            continue
        if padding not in ("SAME", "VALID"):
            return f"its padding is {padding}"
        expected = (inputs - (1 if padding == "SAME" else axis.span)) // axis.stride + 1
        if outputs != expected:
            return f"{padding} padding turns {inputs} positions into {max(expected, 0)}, not {outputs}"
    return None
