"""Asks every kernel about every operator."""

from collections.abc import Sequence
from dataclasses import dataclass

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import portable, tuned
from tinyengine_pio.kernels.candidate import Candidate, Kernel
from tinyengine_pio.targets import Target


@dataclass(frozen=True)
class Offer:
    candidates: tuple[Candidate, ...]
    slow_path: str | None  # why the tuned kernels for this kind of operator do not take this one


def _kernels_for(op: Op, kernels: Sequence[Kernel]) -> list[Kernel]:
    return [kernel for kernel in kernels if op.kind in kernel.operators]


def offer(op: Op, target: Target, backend: str) -> Offer:
    """Portable candidates stand beside tuned ones, since they may be smaller."""
    faster = [kernel for kernel in _kernels_for(op, tuned.KERNELS) if target.isa in kernel.isas and backend == "native"]
    fast, plain = (
        tuple(candidate for kernel in kernels if not kernel.objection(op) for candidate in kernel.offer(op, target))
        for kernels in (faster, _kernels_for(op, portable.KERNELS))
    )
    if fast or not faster:
        return Offer(fast + plain, None)
    closest = max(faster, key=lambda kernel: kernel.rules_met(op))
    return Offer(plain, closest.objection(op) or "no routine fits its shapes and scales")
