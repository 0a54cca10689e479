"""Arithmetic on two operands, with broadcasting."""

from collections.abc import Iterator

import numpy as np

from tinyengine_pio.ir.fixed_point import quantize_multiplier
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Field, Kernel, Site, Unit
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.elementwise import forms
from tinyengine_pio.kernels.portable.walk import WALK, WALK_BYTES, Walk, strides
from tinyengine_pio.targets import Target

UNITS = (Unit("binary", 250), WALK)
ADD_FRACTION_BITS = 20


def add_factors(op: Op) -> tuple[float, float, float]:
    """The factors from each operand, shifted left by ADD_FRACTION_BITS, to a common scale; and on to the output."""
    a, b = op.inputs
    common = 2 * max(a.scale, b.scale)
    return a.scale / common, b.scale / common, common / (2**ADD_FRACTION_BITS * op.output.scale)


def _mul_factor(op: Op) -> float:
    return op.inputs[0].scale * op.inputs[1].scale / op.output.scale


def broadcastable(op: Op) -> str | None:
    """Inputs whose shapes broadcast."""
    a, b = (tensor.shape for tensor in op.inputs)
    if any(x != y and 1 not in (x, y) for x, y in zip(reversed(a), reversed(b), strict=False)):
        return f"its inputs have shapes {a} and {b}"
    return None


def sum_shrinks(op: Op) -> str | None:
    """Input scales under 2^19 times the output's."""
    _, shift = quantize_multiplier(add_factors(op)[2])
    return f"the output has scale {op.output.scale:g}" if shift > 0 else None


def _walk(op: Op, outer_axes: int) -> Walk:
    rank = max(len(tensor.shape) for tensor in (*op.inputs, op.output))
    shapes = [forms.padded_shape(tensor, rank)[outer_axes:] for tensor in (*op.inputs, op.output)]
    return Walk.over(shapes[-1], *map(strides, shapes))


def _candidates(op: Op, name: str, element_cycles: int, **scales: Field) -> Iterator[Candidate]:
    def emit(site: Site, outer_axes: int) -> str:
        layer = site.struct(
            "tinyengine_binary_layer",
            walk=_walk(op, outer_axes).fields,
            **scales,
            output=fields.output_range(op),
            input_zero_points=[tensor.zero_point for tensor in op.inputs],
        )
        return f"tinyengine_{name}({layer}, {site.input(0)}, {site.input(1)}, {site.output()});"

    return forms.candidates(op, f"{name}_c", emit, _walk(op, 0).cycles(element_cycles), WALK_BYTES + 32, UNITS)


def _offer_add(op: Op, target: Target) -> Iterator[Candidate]:
    *input_scales, output_scale = map(fields.scale, add_factors(op))
    return _candidates(op, "add", 150, input_scales=input_scales, output_scale=output_scale)


def _offer_mul(op: Op, target: Target) -> Iterator[Candidate]:
    return _candidates(op, "mul", 80, output_scale=fields.scale(_mul_factor(op)))


_RULES = (
    rules.operands(2),
    rules.types("int8", inputs=2),
    rules.addressable,
    rules.limited_rank,
    rules.quantized(inputs=2),
    rules.clamping_activation,
    broadcastable,
    rules.output_shape(lambda op: np.broadcast_shapes(*(tensor.shape for tensor in op.inputs))),
)

ADD = Kernel("add_c", ("ADD",), (*_RULES, sum_shrinks), _offer_add)
MUL = Kernel("mul_c", ("MUL",), (*_RULES, rules.multiplier_in_range(_mul_factor)), _offer_mul)
