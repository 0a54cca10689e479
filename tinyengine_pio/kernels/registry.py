"""Asks every kernel about every operator."""

from collections.abc import Sequence
from dataclasses import dataclass

from tinyengine_pio.errors import UnsupportedError
from tinyengine_pio.ir.graph import Graph, Op
from tinyengine_pio.kernels import portable, tuned
from tinyengine_pio.kernels.candidate import Candidate, Kernel
from tinyengine_pio.targets import Target

KERNELS = (*portable.KERNELS, *tuned.KERNELS)
MAX_LISTED = 40


@dataclass(frozen=True)
class Offer:
    candidates: tuple[Candidate, ...]
    slow_path: str | None  # why the tuned kernels for this kind of operator do not take this one


def _kernels_for(op: Op, kernels: Sequence[Kernel]) -> list[Kernel]:
    return [kernel for kernel in kernels if op.kind in kernel.operators]


def _objection(op: Op) -> str | None:
    """Why no portable kernel takes the operator. Whatever compiles at all has one."""
    kernels = _kernels_for(op, portable.KERNELS)
    if not kernels:
        return "is not supported"
    if not all(kernel.objection(op) for kernel in kernels):
        return None
    return max(kernels, key=lambda kernel: kernel.rules_met(op)).objection(op)


def refuse_unsupported(graph: Graph) -> None:
    faults = [f"  {op}: {objection}" for op in graph.ops if (objection := _objection(op))]
    if faults:
        rest = [f"  and {len(faults) - MAX_LISTED} more"] if len(faults) > MAX_LISTED else []
        heading = f"{len(faults)} of the model's operators cannot be compiled:"
        cure = "Convert the model with full int8 quantisation, using the operators in docs/operators.md."
        raise UnsupportedError("\n".join([heading, *faults[:MAX_LISTED], *rest, cure]))


def offer(op: Op, target: Target, backend: str) -> Offer:
    """The candidates of tuned kernels if there are any, else those of portable ones."""
    faster = [kernel for kernel in _kernels_for(op, tuned.KERNELS) if target.isa in kernel.isas and backend == "native"]
    candidates = [c for kernel in faster if not kernel.objection(op) for c in kernel.offer(op, target)]
    if candidates:
        return Offer(tuple(candidates), None)
    plain = [kernel for kernel in _kernels_for(op, portable.KERNELS) if not kernel.objection(op)]
    candidates = [candidate for kernel in plain for candidate in kernel.offer(op, target)]
    objections = [objection for kernel in faster if (objection := kernel.objection(op))]
    reason = objections[0] if objections else "its shape is beyond the tuned kernels' address range"
    return Offer(tuple(candidates), reason if faster else None)
