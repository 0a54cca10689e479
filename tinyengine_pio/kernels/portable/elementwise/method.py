"""What the table of operators is made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.candidate import Candidate, Rule

Results = Callable[..., Array]
"""Takes an operator and int64 arrays of its operands' stored values; gives the output's."""


@dataclass(frozen=True)
class Method:
    """How an operator is computed on one type."""

    offer: Callable[[Op], Iterator[Candidate]]
    rules: tuple[Rule, ...] = ()
    results: Results | None = None  # for int8, so that it can become part of a table


def symmetric(op: Op) -> str | None:
    """Zero points of 0."""
    wide = (tensor for tensor in (*op.inputs, op.output) if tensor.dtype == op.output.dtype)
    return next((f"{tensor} has zero point {tensor.zero_point}" for tensor in wide if tensor.zero_point), None)


def unquantized(op: Op) -> str | None:
    """No quantisation."""
    return next((f"{tensor} is quantised" for tensor in (*op.inputs, op.output) if tensor.quantization), None)
