"""Depthwise filters, one channel and a tile of outputs at a time.

Neighbouring inputs are paired in a register, so that SMLAD applies two taps at once and several outputs share a pair.
For each channel the weights hold the sum's starting value, the pairs of taps of each line, and the requantising words.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from tinyengine_pio.ir.graph import Array, Axis
from tinyengine_pio.kernels.asm import timing
from tinyengine_pio.kernels.asm.block import Block, Value
from tinyengine_pio.kernels.asm.function import DoesNotFit, Function, Program, Slot, Variable
from tinyengine_pio.kernels.tuned.dsp.halfwords import extract, twice
from tinyengine_pio.kernels.tuned.dsp.requantize import WORDS, Requantization, Requantizer, Solver
from tinyengine_pio.kernels.tuned.linear import Linear
from tinyengine_pio.kernels.tuned.sliding import Line, Run, Slider, runs
from tinyengine_pio.targets import Target

MAX_WIDTH = 9
MAX_UNROLLED_TAPS = 16
WIDTHS_OFFERED = 2


@dataclass(frozen=True)
class Filter:
    line: Line
    width: int
    rolled: bool  # it loops over the lines
    requantizer: Requantizer
    dual_issue: bool
    weight_zero_point: int

    @property
    def line_words(self) -> int:
        return -(-len(_tap_pairs(self.line.along)) // 2)

    @property
    def channel_bytes(self) -> int:
        return 4 * (1 + self.line.lines * self.line_words + WORDS)


def sliders(layer: Linear, line: Line, target: Target) -> Iterator[Slider]:
    channels = np.arange(layer.channels)
    solution = Solver(layer).solve(channels, np.zeros_like(channels))
    if not solution:
        return
    widths = sorted({-(-line.outputs // -(-line.outputs // most)) for most in range(1, MAX_WIDTH + 1)}, reverse=True)
    forms = [False] * (line.lines == 1 or line.lines * line.along.taps <= MAX_UNROLLED_TAPS) + [True] * (line.lines > 1)
    for rolled in forms:
        offered = 0
        for width in widths:
            spec = Filter(line, width, rolled, solution.requantizer, target.dual_issue, layer.weight_zero_point)
            if offered < WIDTHS_OFFERED and (program := _generate(spec)):
                offered += 1
                pack = partial(_pack, layer, solution, spec)
                name = f"dsp_{width}wide" + "_rolled" * rolled
                yield Slider(name, width, program, pack, layer.channels * spec.channel_bytes)


def _tap_pairs(along: Axis) -> list[int]:
    """The first tap of each stored pair. Odd ones are needed if outputs meet the paired inputs both ways."""
    if along.taps > 1 and along.stride % (2 * along.dilation):
        return list(range(along.taps - 1))
    return list(range(0, along.taps, 2))


def _pack(layer: Linear, solution: Requantization, spec: Filter) -> Array:
    firsts = np.array(_tap_pairs(spec.line.along))
    firsts = np.pad(firsts, (0, len(firsts) % 2), mode="edge").reshape(-1, 2)
    taps = np.pad(layer.weights[..., 0], ((0, 0), (0, 0), (0, 1))) + spec.weight_zero_point & 0xFF
    halves = taps[..., firsts] | taps[..., firsts + 1] << 16
    words = (halves[..., 0] | halves[..., 1] << 8).reshape(layer.channels, -1)
    table = np.concatenate([solution.starts[:, None], words, solution.words], axis=1)
    by_multiplier = table.reshape(spec.line.channels, spec.line.multiplier, -1).transpose(1, 0, 2)
    return by_multiplier.reshape(spec.line.multiplier, -1).astype(np.uint32)


@dataclass(frozen=True)
class _Term:
    """One instruction's worth of a sum: a pair of inputs, or one half of it, times a pair of taps or one half."""

    output: int
    position: int  # of the pair's first input
    stored: int  # which pair of taps
    halves: str  # empty for both; else b or t, for the input and then the tap


def _terms(along: Axis, width: int) -> list[_Term]:
    firsts, terms = _tap_pairs(along), []
    for output in range(width):
        tap = 0
        while tap < along.taps:
            position = output * along.stride + tap * along.dilation
            is_top = position // along.dilation % 2 and along.taps > 1
            if not is_top and tap + 1 < along.taps:
                terms.append(_Term(output, position, firsts.index(tap), ""))
                tap += 2
                continue
            first = tap if tap in firsts else tap - 1
            halves = "bt"[is_top] + "bt"[first != tap]
            terms.append(_Term(output, position - along.dilation * is_top, firsts.index(first), halves))
            tap += 1
    return terms


@lru_cache(maxsize=1024)
def _generate(spec: Filter) -> Program | None:
    """Either the inputs or the taps can be what stays in registers; long filters leave room only for the inputs."""
    for by_taps in (False, True):
        with suppress(DoesNotFit):
            return _Generator(spec, by_taps).generate()
    return None


class _Generator:
    def __init__(self, spec: Filter, by_taps: bool) -> None:
        self.spec, self.line, self.by_taps, self.size = spec, spec.line, by_taps, spec.requantizer.size
        along = spec.line.along
        title = f"{self.line.lines} lines by {along.taps} taps, stride {along.stride}, {self.line.channels} channels"
        title += f"; requantises with {spec.requantizer.method.value}"
        asm = self.asm = Function("depthwise", "tinyengine_depthwise_fn", title, spec.dual_issue)
        self.w = asm.register("weights", "r1")
        self.table = [asm.slot() for _ in range(self.line.lines + spec.rolled)]  # a rolled loop ends at a NULL
        self.w_end, self.out, self.tiles_left = asm.slot(), asm.slot(), asm.slot()
        self.at: Variable = asm.slot() if spec.rolled else asm.register("offset in the lines")

    def generate(self) -> Program:
        asm, line = self.asm, self.line
        for i, slot in enumerate(self.table):
            asm(*(("ldr", "r3", f"[r0, #{4 * i}]") if i < line.lines else ("movs", "r3", 0)))
            asm("str", "r3", slot)
        asm("str", "r2", self.out)
        asm.add("r3", self.w, line.channels * self.spec.channel_bytes)
        asm("str", "r3", self.w_end)
        for run in runs(line, self.spec.width):
            self._run(run)
        return asm.finish()

    def _run(self, run: Run) -> None:
        asm, line = self.asm, self.line
        self.skipped = next(at for at in range(len(run.padded) + 1) if at not in run.padded)
        start = "r0" if isinstance(self.at, Slot) else self.at
        asm.constant(start, (line.along.first(run.start) + self.skipped) * line.input_step)
        if isinstance(self.at, Slot):
            asm("str", start, self.at)
        if run.tiles > 1:
            asm.constant("r0", run.tiles)
            asm("str", "r0", self.tiles_left)
        with asm.loop(trips=run.tiles) if run.tiles > 1 else nullcontext():
            size = asm.size
            with asm.loop(trips=line.channels):
                asm.stall(timing.flash_stalls(self.spec.channel_bytes))
                (self._rolled_channel if self.spec.rolled else self._unrolled_channel)(run)
                asm.stall((asm.size - size) / 8 * (asm.size - size > timing.CODE_CACHE_BYTES))
            with Block(asm) as block:
                block.bump(self.w, self.w, -line.channels * self.spec.channel_bytes)
                out_bytes = run.width * line.output_step - self.size * line.channels * line.multiplier
                block.bump(self.out, block.get(self.out), out_bytes)
                if run.tiles > 1:
                    in_bytes = run.width * line.along.stride * line.input_step - self.size * line.channels
                    block.bump(self.at, block.get(self.at), in_bytes)
                    block.store("str", block.op("subs", block.get(self.tiles_left), 1), "sp", self.tiles_left.offset)

    def _unrolled_channel(self, run: Run) -> None:
        with Block(self.asm) as block:
            sums = [block.load("ldr", self.w, 0)] * run.width
            for i, slot in enumerate(self.table):
                source = block.op("add", block.get(slot), block.get(self.at))
                for output, mnemonic, x, w in self._products(block, run, source, 4 + 4 * i * self.spec.line_words):
                    sums[output] = block.op(mnemonic, x, w, sums[output])
            self._finish_channel(block, sums, 0)

    def _rolled_channel(self, run: Run) -> None:
        asm, line_bytes = self.asm, 4 * self.spec.line_words
        cursor, source = asm.register("next line"), asm.register("line")
        sums = [asm.register("sum") for _ in range(run.width)]
        asm("ldr", sums[0], f"[{self.w}]")
        asm("ldr", source, self.table[0])
        asm("mov", cursor, "sp")
        for register in sums[1:]:
            asm("mov", register, sums[0])
        with asm.loop(trips=self.line.lines):
            with Block(asm) as block:
                pointer = block.op("add", block.given(source), block.get(self.at))
                for output, mnemonic, x, w in self._products(block, run, pointer, 4):
                    block.into(sums[output], mnemonic, x, w, sums[output])
                block.advance(self.w, line_bytes)
            asm("ldr", source, f"[{cursor}, #4]!")
            asm("cmp", source, 0)
        asm.release(cursor, source)
        with Block(asm) as block:
            self._finish_channel(block, [block.given(register) for register in sums], self.line.lines * line_bytes)
        asm.release(*sums)

    def _products(
        self, block: Block, run: Run, source: Value, words_at: int
    ) -> Iterator[tuple[int, str, Value, Value]]:
        """For one line, in order: the output, the instruction, its inputs and its taps."""
        along, terms = self.line.along, _terms(self.line.along, run.width)
        terms.sort(key=lambda term: (term.stored, term.position) if self.by_taps else (term.position, term.stored))
        halves = {(term.position, half) for term in terms for half in term.halves[:1] or "bt"}
        words = [block.load("ldr", self.w, words_at + 4 * i) for i in range(self.spec.line_words)]
        offset = block.op(*twice(-self.spec.weight_zero_point)) if self.spec.weight_zero_point else None
        pairs: dict[object, Value] = {}
        taps: dict[int, Value] = {}
        for term in terms:
            positions = [
                term.position + along.dilation * (half == "t") for half in "bt" if (term.position, half) in halves
            ]
            key = None if run.padded.issuperset(positions) else term.position
            if key not in pairs:
                pairs[key] = self._pair(block, run, source, positions)
            if term.stored not in taps:
                taps[term.stored] = extract(block, words[term.stored // 2], term.stored % 2 == 1, offset)
            suffix = term.halves if len(positions) == 2 else "b" + term.halves[1]
            yield term.output, f"smla{suffix or 'd'}", pairs[key], taps[term.stored]

    def _pair(self, block: Block, run: Run, source: Value, positions: list[int]) -> Value:
        """One input, or two in the halves of a register."""

        def padding() -> Value:
            return block.op(*twice(self.line.pad_value))

        if run.padded.issuperset(positions):
            return padding()
        step, load = self.line.input_step, "ldrsb" if self.size == 1 else "ldrsh"
        parts = [
            padding() if at in run.padded else block.load(load, source, (at - self.skipped) * step) for at in positions
        ]
        return block.op("pkhbt", *parts, "lsl #16") if len(parts) == 2 else parts[0]

    def _finish_channel(self, block: Block, sums: list[Value], w_moved: int) -> None:
        left, requantizer = self.spec.channel_bytes - w_moved, self.spec.requantizer
        words = [block.load("ldr", self.w, left - 4 * (WORDS - i)) for i in range(WORDS)]
        out = block.get(self.out)
        for output, result in enumerate(requantizer.apply(block, sums, 0, words, requantizer.start(block))):
            requantizer.store(block, result, out, output * self.line.output_step)
        block.bump(self.out, out, self.size * self.line.multiplier)
        block.bump(self.at, block.get(self.at), self.size)
        block.bump(self.w, self.w, left)
        block.do("cmp", self.w, block.get(self.w_end))
