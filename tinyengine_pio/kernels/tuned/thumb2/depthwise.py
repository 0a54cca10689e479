"""Depthwise filters, one channel and a tile of outputs at a time. An input is loaded once for all that read it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice

from tinyengine_pio.ir.graph import Array
from tinyengine_pio.kernels.asm.block import Block, Value
from tinyengine_pio.kernels.asm.function import DoesNotFit, Program
from tinyengine_pio.kernels.tuned.linear import Linear
from tinyengine_pio.kernels.tuned.sliding import Line, Run, Slider, runs
from tinyengine_pio.kernels.tuned.thumb2.counting import CountedFunction
from tinyengine_pio.kernels.tuned.thumb2.packing import records, whole_words
from tinyengine_pio.kernels.tuned.thumb2.requantize import LOADS, WORDS_BYTES, Requantization, Requantizer, solve
from tinyengine_pio.targets import Target

MAX_WIDTH, SMALL_WIDTH = 8, 2
MAX_UNROLLED_TAPS = 16
WIDTHS_OFFERED = 2


@dataclass(frozen=True)
class Filter:
    line: Line
    width: int
    rolled: bool  # it loops over the lines
    requantizer: Requantizer

    @property
    def channel_bytes(self) -> int:
        return 4 + whole_words(self.line.lines * self.line.along.taps) + WORDS_BYTES


def sliders(layer: Linear, line: Line, target: Target) -> Iterator[Slider]:
    if not (solution := solve(layer)):
        return
    widths = sorted({-(-line.outputs // -(-line.outputs // most)) for most in range(1, MAX_WIDTH + 1)}, reverse=True)
    forms = [False] * (line.lines == 1 or line.lines * line.along.taps <= MAX_UNROLLED_TAPS) + [True] * (line.lines > 1)
    for rolled in forms:
        specs = [Filter(line, width, rolled, solution.requantizer) for width in widths]
        widest = list(islice(filter(_generate, specs), WIDTHS_OFFERED))
        small = [spec for spec in specs if spec.width == SMALL_WIDTH and rolled == forms[-1]]
        for spec in dict.fromkeys(widest + small):
            if program := _generate(spec):
                name, pack = f"thumb2_{spec.width}wide" + "_rolled" * rolled, partial(_pack, layer, solution, line)
                yield Slider(name, spec.width, program, pack, layer.channels * spec.channel_bytes)


def _pack(layer: Linear, solution: Requantization, line: Line) -> Array:
    table = records(solution.starts[:, None], layer.weights.reshape(layer.channels, -1), solution.words)
    return table.reshape(line.channels, line.multiplier, -1).transpose(1, 0, 2).reshape(line.multiplier, -1)


@lru_cache(maxsize=1024)
def _generate(spec: Filter) -> Program | None:
    """Either the taps or the inputs can be what stays in registers; long filters leave room only for the inputs."""
    for by_taps in (False, True):
        with suppress(DoesNotFit):
            return _Generator(spec, by_taps).generate()
    return None


class _Generator:
    def __init__(self, spec: Filter, by_taps: bool) -> None:
        self.spec, self.line, self.by_taps, self.size = spec, spec.line, by_taps, spec.requantizer.size
        along = spec.line.along
        title = f"{self.line.lines} lines by {along.taps} taps, stride {along.stride}, {self.line.channels} channels"
        asm = self.asm = CountedFunction("depthwise", "tinyengine_depthwise_fn", f"{title}; {spec.requantizer.title}")
        self.w, self.at = asm.register("weights", "r1"), asm.register("offset in the lines")
        self.table = [asm.slot() for _ in range(self.line.lines + spec.rolled)]  # a rolled loop ends at a NULL
        self.w_end, self.out, self.tiles_left = asm.slot(), asm.slot(), asm.slot()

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
        asm.constant(self.at, (line.along.first(run.start) + self.skipped) * line.input_step)
        if run.tiles > 1:
            asm.constant("r0", run.tiles)
            asm("str", "r0", self.tiles_left)
        with asm.loop(trips=run.tiles) if run.tiles > 1 else nullcontext():
            with asm.loop(trips=line.channels):
                (self._rolled_channel if self.spec.rolled else self._unrolled_channel)(run)
            with Block(asm) as block:
                block.bump(self.w, self.w, -line.channels * self.spec.channel_bytes)
                out_bytes = run.width * line.output_step - self.size * line.channels * line.multiplier
                block.bump(self.out, block.get(self.out), out_bytes)
                if run.tiles > 1:
                    in_bytes = run.width * line.along.stride * line.input_step - self.size * line.channels
                    block.bump(self.at, self.at, in_bytes)
                    block.store("str", block.op("subs", block.get(self.tiles_left), 1), "sp", self.tiles_left.offset)

    def _unrolled_channel(self, run: Run) -> None:
        with Block(self.asm) as block:
            sums = [block.load("ldr", self.w, 0)] * run.width
            for i, slot in enumerate(self.table):
                source = block.op("add", block.get(slot), self.at)
                for output, x, w in self._products(block, run, source, 4 + i * self.line.along.taps):
                    sums[output] = block.op("mla", x, w, sums[output])
            self._finish_channel(block, sums, 0)

    def _rolled_channel(self, run: Run) -> None:
        asm, taps = self.asm, self.line.along.taps
        cursor, source = asm.register("next line"), asm.register("line")
        sums = [asm.register("sum") for _ in range(run.width)]
        asm("ldr", sums[0], f"[{self.w}]", 3)  # a byte short, so that each line's last tap can advance the pointer
        asm("ldr", source, self.table[0])
        asm("mov", cursor, "sp")
        for register in sums[1:]:
            asm("mov", register, sums[0])
        with asm.loop(trips=self.line.lines):
            with Block(asm) as block:
                pointer = block.op("add", block.given(source), self.at)
                for output, x, w in self._products(block, run, pointer, 1):
                    block.into(sums[output], "mla", x, w, sums[output])
                block.advance(self.w, taps)
            asm("ldr", source, f"[{cursor}, #4]!")
            asm("cmp", source, 0)
        asm.release(cursor, source)
        with Block(asm) as block:
            self._finish_channel(block, [block.given(register) for register in sums], 3 + self.line.lines * taps)
        asm.release(*sums)

    def _products(self, block: Block, run: Run, source: Value, taps_at: int) -> Iterator[tuple[int, Value, Value]]:
        """For one line, in order: the output, its input and its tap."""
        line, along = self.line, self.line.along
        terms = [(o * along.stride + t * along.dilation, t, o) for t in range(along.taps) for o in range(run.width)]
        taps = [block.load("ldrsb", self.w, taps_at + tap) for tap in range(along.taps)]
        inputs: dict[int | None, Value] = {}
        for position, tap, output in terms if self.by_taps else sorted(terms):
            key = None if position in run.padded else position
            if key not in inputs:
                offset = (position - self.skipped) * line.input_step
                inputs[key] = (
                    block.constant(line.pad_value) if key is None else block.load(LOADS[self.size], source, offset)
                )
            yield output, inputs[key], taps[tap]

    def _finish_channel(self, block: Block, sums: list[Value], w_moved: int) -> None:
        left, out = self.spec.channel_bytes - w_moved, block.get(self.out)
        words = [block.load("ldr", self.w, at) for at in range(left - WORDS_BYTES, left, 4)]
        for output, total in enumerate(sums):
            self.spec.requantizer.write(block, total, words, out, output * self.line.output_step)
        block.bump(self.out, out, self.size * self.line.multiplier)
        block.bump(self.at, self.at, self.size)
        block.bump(self.w, self.w, left)
        block.do("cmp", self.w, block.get(self.w_end))
