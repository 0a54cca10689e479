"""The table of element-wise arithmetic: how each operator is computed on each type."""

from collections.abc import Mapping

import numpy as np

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Kernel, Rule
from tinyengine_pio.kernels.portable.elementwise import binary, broadcast, curves, plain, ramps, s_curves, unary
from tinyengine_pio.kernels.portable.elementwise.method import Method
from tinyengine_pio.kernels.portable.elementwise.unary import in_float

Methods = Mapping[str, Method]  # by the name of the type

_CLAMP = in_float(18, lambda op: "clamp", lambda op: dict(zip(("low", "high"), ramps.BOUNDS[op.kind], strict=True)))
_LEAK = in_float(15, parameters=lambda op: {"slope": ramps.slope(op)})
_GELU = in_float(145, lambda op: "gelu_by_tanh" if op.attrs.get("approximate") else "gelu")
_RAMPS = {"int8": ramps.INT8, "int16": ramps.INT16}
_UNQUANTIZED = {"int32": plain.INT32, "float32": plain.ANY}


def _smooth(curve: curves.Curve) -> dict[str, Method]:
    return {"int8": curves.sampled(curve), "int16": curves.interpolated(curve)}


UNARY: Mapping[tuple[str, ...], Methods] = {
    ("LOGISTIC", "TANH"): {"int8": s_curves.INT8, "int16": s_curves.INT16, "float32": in_float(170)},
    ("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1"): {**_RAMPS, "float32": _CLAMP},
    ("LEAKY_RELU",): {**_RAMPS, "float32": _LEAK},
    ("ABS", "NEG"): {**_RAMPS, "int32": unary.IN_INT32, "float32": in_float(9)},
    ("HARD_SWISH",): {"int8": curves.HARD_SWISH_INT8, "float32": in_float(35)},
    ("ELU",): {"int8": curves.sampled(curves.elu), "float32": in_float(80)},
    ("GELU",): {"int8": curves.sampled(curves.gelu), "float32": _GELU},  # int16 hangs on the last bit of erfcf
    ("EXP",): {**_smooth(curves.exp), "float32": in_float(120)},
    ("LOG",): {**_smooth(curves.log), "float32": in_float(120)},
    ("SQRT",): {"int8": curves.SQRT_INT8, "float32": in_float(50)},
    ("RSQRT",): {"int8": curves.RSQRT_INT8, "int16": curves.RSQRT_INT16, "float32": in_float(65)},
    ("SQUARE",): {"float32": in_float(9)},
    ("FLOOR", "CEIL", "ROUND"): {"float32": in_float(45)},
    ("SIN", "COS"): {"float32": in_float(105)},
}
BINARY: Mapping[tuple[str, ...], Methods] = {
    ("ADD",): binary.ADD.methods | _UNQUANTIZED,
    ("SUB",): binary.SUB.methods | _UNQUANTIZED,
    ("MUL",): binary.MUL.methods | _UNQUANTIZED,
    ("DIV",): binary.DIV.methods | _UNQUANTIZED,
    ("SQUARED_DIFFERENCE",): binary.SQUARED_DIFFERENCE.methods | _UNQUANTIZED,
    ("PRELU",): binary.PRELU.methods | {"float32": plain.ANY},
    ("MAXIMUM", "MINIMUM"): {"int8": plain.EXTREME_INT8, **dict.fromkeys(("int16", "int32", "float32"), plain.ANY)},
}
METHODS = {kind: methods for kinds, methods in {**UNARY, **BINARY}.items() for kind in kinds}


def slopes_match(op: Op) -> str | None:
    """Slopes of int8 for an integer input, else of float32."""
    source, slopes = op.inputs
    expected = np.float32 if source.dtype == np.float32 else np.int8
    return None if slopes.dtype == expected else f"{slopes} is {slopes.dtype.name}"


def _for_types(rule: Rule, names: list[str]) -> Rule:
    condition = (rule.__doc__ or "").strip()

    @rules.stating(f"For {' and '.join(names)}: {condition[0].lower()}{condition[1:]}")
    def restricted(op: Op) -> str | None:
        return rule(op) if op.output.dtype.name in names else None

    return restricted


def _kernel(kinds: tuple[str, ...], methods: Methods, *common: Rule) -> Kernel:
    special = dict.fromkeys(rule for method in methods.values() for rule in method.rules)
    by_type = [_for_types(rule, [name for name in methods if rule in methods[name].rules]) for rule in special]
    return Kernel(
        f"{kinds[0].lower()}_c", kinds, (*common, *by_type), lambda op, _: methods[op.output.dtype.name].offer(op)
    )


def _unary_kernel(kinds: tuple[str, ...], methods: Methods) -> Kernel:
    slope = (ramps.finite_slope,) if "LEAKY_RELU" in kinds else ()
    return _kernel(
        kinds, methods, rules.operands(1), rules.types(*methods), rules.addressable, rules.same_shape, *slope
    )


def _binary_kernel(kinds: tuple[str, ...], methods: Methods) -> Kernel:
    types = (rules.types(*methods), slopes_match) if "PRELU" in kinds else (rules.types(*methods, inputs=2),)
    return _kernel(
        kinds, methods, rules.operands(2), *types, rules.addressable, *broadcast.RULES, rules.clamping_activation
    )


KERNELS = (*(_unary_kernel(*row) for row in UNARY.items()), *(_binary_kernel(*row) for row in BINARY.items()))
