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
    """The candidates of tuned kernels if there are any, else those of portable ones."""
    faster = [kernel for kernel in _kernels_for(op, tuned.KERNELS) if target.isa in kernel.isas and backend == "native"]
    candidates = [c for kernel in faster if not kernel.objection(op) for c in kernel.offer(op, target)]
    if candidates:
        return Offer(tuple(candidates), None)
    plain = [kernel for kernel in _kernels_for(op, portable.KERNELS) if not kernel.objection(op)]
    candidates = [candidate for kernel in plain for candidate in kernel.offer(op, target)]
    objections = [objection for kernel in faster if (objection := kernel.objection(op))]
    reason = objections[0] if objections else "no routine fits its shapes and scales"
    return Offer(tuple(candidates), reason if faster else None)
