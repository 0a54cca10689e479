"""Gives every whole tensor and every stage's workspace an offset, in an arena no larger than the route's peak.

An output that overlaps its input starts before it, so tensors drift towards the start of the arena. When there is no
room left, tensors are moved. A beam search looks for the placement that moves the fewest bytes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tinyengine_pio.ir.graph import Tensor
from tinyengine_pio.planner.liveness import Liveness
from tinyengine_pio.planner.plan import Move
from tinyengine_pio.planner.search import Step

BEAM_WIDTH = 16
Offsets = Mapping[Tensor, int]
Extent = tuple[int, int]


@dataclass(frozen=True)
class Placement:
    """The arena during one stage."""

    previous: Placement | None
    moves: tuple[Move, ...]
    offsets: Offsets
    workspace_at: int
    moved_bytes: int  # in this stage and all before it


def place(steps: Sequence[Step], live: Liveness, size: int) -> list[Placement]:
    """The placement of the inputs, then one for each step."""
    placer = _Placer(live, size)
    beam = list(placer.starts())
    for step in steps:
        found = [placement for previous in beam for placement in placer.advance(previous, step)]
        distinct: dict[tuple[int, ...], Placement] = {}
        for placement in sorted(found, key=lambda placement: placement.moved_bytes):
            distinct.setdefault(tuple(placer.survivors(placement, step.span.end).values()), placement)
        beam = list(distinct.values())[:BEAM_WIDTH]
    history = [beam[0]]
    while previous := history[-1].previous:
        history.append(previous)
    return history[::-1]


class _Placer:
    def __init__(self, live: Liveness, size: int) -> None:
        self.live, self.size = live, size

    def starts(self) -> Iterator[Placement]:
        """The inputs at either end of the arena, with those that last longest outermost."""
        inputs = sorted((t for t, born in self.live.born.items() if born < 0), key=lambda t: self.live.dies[t])
        yield Placement(None, (), self._stacked(inputs, self.size - sum(map(self.live.size, inputs))), 0, 0)
        yield Placement(None, (), self._stacked(inputs[::-1], 0), 0, 0)

    def survivors(self, placement: Placement, time: int) -> dict[Tensor, int]:
        return {tensor: at for tensor, at in placement.offsets.items() if self.live.dies[tensor] >= time}

    def advance(self, previous: Placement, step: Step) -> list[Placement]:
        before = self.survivors(previous, step.span.first)
        for offsets in self._rearrangements(before, step):
            moves = [Move(tensor, before[tensor], at) for tensor, at in offsets.items() if at != before[tensor]]
            # Each must land only on bytes that are free by then: the lowest sinks first, the highest rises first.
            moves.sort(key=lambda move: move.source if move.destination < move.source else 2 * self.size - move.source)
            moved = previous.moved_bytes + sum(move.tensor.nbytes for move in moves)
            found = [Placement(previous, tuple(moves), *fit, moved) for fit in self._fits(offsets, step)]
            if found:
                return found
        raise AssertionError("a compacted arena always has room")

    def _rearrangements(self, offsets: Offsets, step: Step) -> Iterator[Offsets]:
        """Ever more thorough ways to make room. The last leaves one gap, just below the overlapped input."""
        yield offsets
        order = sorted(offsets, key=offsets.__getitem__)
        source = step.span.overlap.source if step.span.overlap else None
        if source:
            split = order.index(source)
            ceiling = offsets[order[split + 1]] if split + 1 < len(order) else self.size
            yield {**offsets, source: ceiling - self.live.size(source)}
        else:
            split = sum(2 * offsets[tensor] + self.live.size(tensor) < self.size for tensor in order)
        low, high = order[:split], order[split:]
        yield {**offsets, **self._stacked(low, 0), **self._stacked(high, self.size - sum(map(self.live.size, high)))}

    def _fits(self, offsets: Offsets, step: Step) -> Iterator[tuple[Offsets, int]]:
        """Places for the step's results and workspace. Only the first result has a say."""
        overlap = step.span.overlap
        results = sorted(step.span.results, key=lambda t: (not overlap or t is not overlap.output, -t.nbytes))
        taken = self._extents(offsets)
        for start in self._positions(results[0], offsets, step) if results else [None]:
            starts = [] if start is None else [start]
            used = taken + [(at, at + self.live.size(results[0])) for at in starts]
            for size in [*map(self.live.size, results[1:]), step.workspace]:
                gaps = [gap for gap in self._gaps(used) if gap[1] - gap[0] >= size]
                if not gaps:
                    break
                end = min(gaps, key=lambda gap: gap[1] - gap[0])[1]
                starts.append(end - size)
                used.append((end - size, end))
            else:
                yield {**offsets, **dict(zip(results, starts, strict=False))}, starts[-1]

    def _positions(self, result: Tensor, offsets: Offsets, step: Step) -> list[int]:
        size, overlap = self.live.size(result), step.span.overlap
        ranges = [(low, high - size) for low, high in self._gaps(self._extents(offsets))]
        if overlap:
            at = offsets[overlap.source]
            others = self._extents({tensor: start for tensor, start in offsets.items() if tensor is not overlap.source})
            low, high = next(gap for gap in self._gaps(others) if gap[0] <= at < gap[1])
            ranges.append((low, min(at - overlap.lead, high - size)))
        return list(dict.fromkeys(start for low, high in ranges if low <= high for start in (high, low)))

    def _stacked(self, tensors: Sequence[Tensor], start: int) -> dict[Tensor, int]:
        offsets = {}
        for tensor in tensors:
            offsets[tensor] = start
            start += self.live.size(tensor)
        return offsets

    def _extents(self, offsets: Offsets) -> list[Extent]:
        return [(at, at + self.live.size(tensor)) for tensor, at in offsets.items()]

    def _gaps(self, used: Sequence[Extent]) -> list[Extent]:
        """The free extents, empty ones included."""
        gaps, free_from = [], 0
        for start, end in [*sorted(used), (self.size, self.size)]:
            if start >= free_from:
                gaps.append((free_from, start))
            free_from = max(free_from, end)
        return gaps
