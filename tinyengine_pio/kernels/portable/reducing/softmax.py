"""SOFTMAX."""

from collections.abc import Iterator

from tinyengine_pio.ir.fixed_point import quantize_multiplier
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Kernel, Site, Unit
from tinyengine_pio.kernels.portable.elementwise import forms
from tinyengine_pio.targets import Target

UNITS = (Unit("softmax", 560),)
FRACTION_BITS = 26  # of the exponent, which lies between -31 and 0


def _exponent_step(op: Op) -> float:
    """The exponent's change, in fixed point, for one step of the input."""
    step: float = op.attrs.get("beta", 0.0) * op.inputs[0].scale * 2**FRACTION_BITS
    return min(step, 2**31 - 1)


def probabilities(op: Op) -> str | None:
    """An output with scale 1/256 and zero point -128."""
    scale, zero_point = op.output.scale, op.output.zero_point
    if zero_point != -128 or abs(scale * 256 - 1) > 0.001:
        return f"the output has scale {scale:g} and zero point {zero_point}"
    return None


def resolvable_exponent(op: Op) -> str | None:
    """A product of beta and the input's scale above 2^-26."""
    return (
        None if _exponent_step(op) > 1 else f"beta is {op.attrs.get('beta', 0):g} and the scale {op.inputs[0].scale:g}"
    )


def _offer(op: Op, target: Target) -> Iterator[Candidate]:
    multiplier, shift = quantize_multiplier(_exponent_step(op))
    depth = op.output.shape[-1] if op.output.shape else 1
    vectors = op.output.size // depth

    def emit(site: Site, outer_axes: int) -> str:
        layer = site.struct(
            "tinyengine_softmax_layer",
            vectors=vectors // op.output.height if outer_axes else vectors,
            depth=depth,
            scale={"multiplier": multiplier, "shift": shift},
            radius=(31 << FRACTION_BITS) >> shift,
        )
        return f"tinyengine_softmax({layer}, {site.input()}, {site.output()});"

    # Each vector is read before it is written, so this overlaps its input as an element-wise kernel does.
    return forms.candidates(op, "softmax_c", emit, vectors * (200 + 330 * depth), 20, UNITS)


SOFTMAX = Kernel(
    "softmax_c",
    ("SOFTMAX",),
    (
        rules.operands(1),
        rules.types("int8"),
        rules.addressable,
        rules.quantized(),
        rules.same_shape,
        probabilities,
        resolvable_exponent,
    ),
    _offer,
)
