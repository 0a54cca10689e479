"""ADD or SUB of two int8 tensors as `(a * A + b * B + C) >> shift`, where that is proved exact for all 65,536 pairs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tinyengine_pio.ir.fixed_point import activation_range
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels.asm.block import Block
from tinyengine_pio.kernels.asm.function import Function, Program
from tinyengine_pio.kernels.candidate import Candidate, Rows, Site
from tinyengine_pio.kernels.portable.elementwise.binary import fit_plane
from tinyengine_pio.kernels.portable.elementwise.forms import constants
from tinyengine_pio.kernels.portable.elementwise.plane import Plane
from tinyengine_pio.kernels.tuned.clamp import saturate
from tinyengine_pio.kernels.tuned.convolution import PROTOTYPES
from tinyengine_pio.targets import Target

UNROLLS = (8, 4, 2, 1)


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
        numbers = site.array("plane", np.array([*plane.slopes, plane.constant, count], np.int32))
        return f"{site.routine(program.routine)}({site.input(0)}, {site.input(1)}, {site.output()}, {numbers});"

    cycles = round(calls * program.cycles(trip=count // unroll))
    lead = {} if rows else {0: 0, 1: 0}
    return Candidate(
        "add_plane", emit, cycles, 16, (PROTOTYPES,), (program.routine,), constants(op), 0, rows, lead=lead
    )
