"""Asks every kernel about every operator."""

from collections.abc import Sequence
from dataclasses import dataclass

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import portable, tuned
from tinyengine_pio.kernels.bitserial import kernels as bitserial
from tinyengine_pio.kernels.candidate import Candidate, Kernel
from tinyengine_pio.kernels.winograd.exact import kernels as exact_winograd
from tinyengine_pio.kernels.winograd.int8 import kernels as int8_winograd
from tinyengine_pio.targets import Target

# Other arithmetic, which suits few layers. Those that name no instruction set run on all.
SPECIAL = (*exact_winograd.KERNELS, *int8_winograd.KERNELS, *bitserial.KERNELS)


@dataclass(frozen=True)
class Offer:
    candidates: tuple[Candidate, ...]
    slow_path: str | None  # why the tuned kernels for this kind of operator do not take this one


def offer(op: Op, target: Target, backend: str) -> Offer:
    """Portable candidates stand beside tuned ones, since they may be smaller."""

    def usable(kernels: Sequence[Kernel]) -> list[Kernel]:
        return [k for k in kernels if op.kind in k.operators and (not k.isas or target.isa in k.isas)]

    def candidates(kernels: Sequence[Kernel]) -> tuple[Candidate, ...]:
        return tuple(c for kernel in usable(kernels) if not kernel.objection(op) for c in kernel.offer(op, target))

    plain = candidates(portable.KERNELS)
    if backend == "reference":
        return Offer(plain, None)
    fast, special = candidates(tuned.KERNELS), candidates(SPECIAL)
    if fast or not usable(tuned.KERNELS):
        return Offer(fast + special + plain, None)
    closest = max(usable(tuned.KERNELS), key=lambda kernel: kernel.rules_met(op))
    return Offer(special + plain, closest.objection(op) or "no routine fits its shapes and scales")
