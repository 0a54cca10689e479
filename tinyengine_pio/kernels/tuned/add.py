"""ADD of two int8 tensors as `(a * A + b * B + C) >> shift`, where that is proved exact for all 65,536 pairs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tinyengine_pio.ir.fixed_point import activation_range, quantize_multiplier, rescale
from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.asm.block import Block
from tinyengine_pio.kernels.asm.function import Function, Program
from tinyengine_pio.kernels.candidate import Candidate, Rows, Site
from tinyengine_pio.kernels.portable.elementwise.binary import ADD_FRACTION_BITS, add_factors
from tinyengine_pio.kernels.portable.elementwise.forms import constants
from tinyengine_pio.kernels.tuned.clamp import saturate
from tinyengine_pio.kernels.tuned.convolution import PROTOTYPES
from tinyengine_pio.targets import Target

MAX_SHIFT = 23
NUDGES = np.arange(-12, 13)
CLOSEST_PAIRS = 128  # only pairs near a threshold can rule a nudge out, so the search looks at these alone
UNROLLS = (8, 4, 2, 1)


@dataclass(frozen=True)
class Plane:
    a: int
    b: int
    constant: int
    shift: int


def _reference(op: Op, a: Array, b: Array) -> Array:
    *factors, output_factor = add_factors(op)
    total = sum(
        rescale((values - tensor.zero_point) << ADD_FRACTION_BITS, *quantize_multiplier(factor))
        for values, tensor, factor in zip((a, b), op.inputs, factors, strict=True)
    )
    result = rescale(np.asarray(total), *quantize_multiplier(output_factor))
    return (result + op.output.zero_point).clip(*activation_range(op.activation, op.output))


def fit_plane(op: Op) -> Plane | None:
    a, b = np.arange(-128, 128)[:, None], np.arange(-128, 128)[None, :]
    wanted = _reference(op, a, b).ravel()
    a, b = (values.ravel() for values in np.broadcast_arrays(a, b))
    low, high = activation_range(op.activation, op.output)
    slopes = [tensor.scale / op.output.scale for tensor in op.inputs]
    shift = min(MAX_SHIFT, int(np.log2(2**31 / (256 * sum(slopes) + 130))))
    if shift < 1 or low == high:
        return None
    nearest_a, nearest_b = (round(slope * 2**shift) for slope in slopes)
    slack = (wanted << shift) - a * nearest_a - b * nearest_b  # the constant must lie in [slack, slack + 2**shift)
    floors, ceilings = np.flatnonzero(wanted > low), np.flatnonzero(wanted < high)
    if min(len(floors), len(ceilings)) < CLOSEST_PAIRS:
        return None
    floors = floors[np.argpartition(-slack[floors], CLOSEST_PAIRS - 1)[:CLOSEST_PAIRS]]
    ceilings = ceilings[np.argpartition(slack[ceilings], CLOSEST_PAIRS - 1)[:CLOSEST_PAIRS]]

    def nudged(pairs: Array) -> Array:
        moved: Array = slack[pairs] - NUDGES[:, None, None] * a[pairs] - NUDGES[None, :, None] * b[pairs]
        return moved

    least = nudged(floors).max(axis=2)
    for i, j in np.argwhere(least < nudged(ceilings).min(axis=2) + 2**shift)[:CLOSEST_PAIRS]:
        plane = Plane(nearest_a + int(NUDGES[i]), nearest_b + int(NUDGES[j]), int(least[i, j]), shift)
        total = a * plane.a + b * plane.b + plane.constant
        if np.abs(total).max() < 2**31 and (np.clip(total >> shift, low, high) == wanted).all():
            return plane
    return None


@lru_cache(maxsize=64)
def _routine(shift: int, low: int, high: int, unroll: int, dual_issue: bool) -> Program:
    asm = Function("add", "tinyengine_add_fn", f"{unroll} elements a trip", dual_issue)
    a, b, out = (asm.register(role, f"r{i}") for i, role in enumerate(("a", "b", "out")))
    end, constant, b_slope, a_slope = (
        asm.register(role) for role in ("end of a", "constant", "b's slope", "a's slope")
    )
    asm("ldm", "r3", f"{{{a_slope}, {b_slope}, {constant}, {end}}}")
    asm.add(a, a, -1)
    asm.add(b, b, -1)
    asm("add", end, end, a)
    with asm.loop(zone="trip"), Block(asm) as block:
        for i in range(unroll):
            total = block.op("mla", block.load("ldrsb", a, i + 1), a_slope, constant)
            total = block.op("mla", block.load("ldrsb", b, i + 1), b_slope, total)
            block.store("strb", saturate(block, total, shift, low, high), out, i)
        block.advance(a, unroll)
        block.advance(b, unroll)
        block.bump(out, out, unroll)
        block.do("cmp", a, end)
    return asm.finish()


def offer(op: Op, target: Target) -> Iterator[Candidate]:
    if plane := fit_plane(op):
        yield _candidate(op, plane, target, None)
        if all(tensor.height == op.output.height > 1 for tensor in op.inputs):
            yield _candidate(op, plane, target, Rows(operands=(0, 1), in_place=True))


def _candidate(op: Op, plane: Plane, target: Target, rows: Rows | None) -> Candidate:
    calls = op.output.height if rows else 1
    count = op.output.size // calls
    unroll = next(unroll for unroll in UNROLLS if count % unroll == 0)
    program = _routine(plane.shift, *activation_range(op.activation, op.output), unroll, target.dual_issue)

    def emit(site: Site) -> str:
        numbers = site.array("plane", np.array([plane.a, plane.b, plane.constant, count], np.int32))
        return f"{site.routine(program.routine)}({site.input(0)}, {site.input(1)}, {site.output()}, {numbers});"

    cycles = round(calls * program.cycles(trip=count // unroll))
    lead = {} if rows else {0: 0, 1: 0}
    return Candidate(
        "add_plane", emit, cycles, 16, (PROTOTYPES,), (program.routine,), constants(op), 0, rows, lead=lead
    )
