"""QUANTIZE and DEQUANTIZE."""

import math
from collections.abc import Iterator

import numpy as np

from tinyengine_pio.ir.fixed_point import quantize_multiplier, rescale
from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Field, Kernel, Rule, Site, Unit
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.elementwise import forms
from tinyengine_pio.targets import Target

LOOKUP = Unit("lookup", 24)
FROM_FLOAT = Unit("quantize", 120)
TO_FLOAT = Unit("dequantize", 50)
BETWEEN_INTEGERS = Unit("requantize", 150)

INTEGERS = ("int8", "uint8", "int16")


def _conversions(targets: dict[str, tuple[str, ...]]) -> Rule:
    listed = "; ".join(f"{source} to {' or '.join(results)}" for source, results in targets.items())

    @rules.stating(f"One of these conversions: {listed}.")
    def rule(op: Op) -> str | None:
        source, result = op.inputs[0].dtype.name, op.output.dtype.name
        return None if result in targets.get(source, ()) else f"it converts {source} to {result}"

    return rule


def _factor(op: Op) -> float:
    """What integers are rescaled by; a float source is divided instead."""
    return 1.0 if op.inputs[0].dtype == np.float32 else op.inputs[0].scale / op.output.scale


def lookup(op: Op, table: Array) -> Iterator[Candidate]:
    """Any operator from bytes to bytes. `table` has its result for each input, in the order of unsigned bytes."""

    def emit(site: Site, outer_axes: int) -> str:
        count = math.prod(op.output.shape[outer_axes:])
        return (
            f"tinyengine_lookup({site.array('table', table.view(np.uint8))}, {site.input()}, {site.output()}, {count});"
        )

    return forms.candidates(op, "lookup_c", emit, 11 * op.output.size, table.nbytes, (LOOKUP,))


def _requantizing_table(op: Op) -> Array:
    source, limits = op.inputs[0], np.iinfo(op.output.dtype)
    values = np.arange(256, dtype=np.uint8).view(source.dtype).astype(np.int64)
    steps = rescale(values - source.zero_point, *quantize_multiplier(_factor(op)))
    table: Array = np.clip(steps + op.output.zero_point, limits.min, limits.max).astype(op.output.dtype)
    return table


def _converter(op: Op, unit: Unit, suffix: str, element_cycles: int, **parameters: Field) -> Iterator[Candidate]:
    def emit(site: Site, outer_axes: int) -> str:
        count = math.prod(op.output.shape[outer_axes:])
        layer = site.struct(f"tinyengine_{unit.name}_layer", count=count, **parameters)
        return f"tinyengine_{unit.name}_{suffix}({layer}, {site.input()}, {site.output()});"

    return forms.candidates(op, f"{unit.name}_c", emit, element_cycles * op.output.size, 20, (unit,))


def _offer_quantize(op: Op, target: Target) -> Iterator[Candidate]:
    source, result = op.inputs[0], op.output
    if source.dtype == np.float32:
        return _converter(op, FROM_FLOAT, result.dtype.name, 60, scale=result.scale, output=fields.output_range(op))
    if source.dtype.itemsize == result.dtype.itemsize == 1:
        return lookup(op, _requantizing_table(op))
    return _converter(
        op,
        BETWEEN_INTEGERS,
        f"{source.dtype.name}_{result.dtype.name}",
        65,
        scale=fields.scale(_factor(op)),
        input_zero_point=source.zero_point,
        output=fields.output_range(op),
    )


def _offer_dequantize(op: Op, target: Target) -> Iterator[Candidate]:
    source = op.inputs[0]
    return _converter(op, TO_FLOAT, source.dtype.name, 20, scale=source.scale, zero_point=source.zero_point)


_TENSORS = (rules.addressable, rules.quantized(), rules.same_shape)

QUANTIZE = Kernel(
    "quantize_c",
    ("QUANTIZE",),
    (
        rules.operands(1),
        _conversions({"float32": INTEGERS, "int8": INTEGERS, "uint8": ("int8", "uint8"), "int16": ("int8", "int16")}),
        *_TENSORS,
        rules.multiplier_in_range(_factor),
    ),
    _offer_quantize,
)
DEQUANTIZE = Kernel(
    "dequantize_c",
    ("DEQUANTIZE",),
    (rules.operands(1), _conversions(dict.fromkeys(INTEGERS, ("float32",))), *_TENSORS),
    _offer_dequantize,
)
