"""The ways to run any element-wise kernel: whole or by rows, and over its input where that is safe."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace

from tinyengine_pio.ir.graph import Op, Tensor
from tinyengine_pio.kernels.candidate import Candidate, Rows, Site, Unit

Shape = tuple[int, ...]
CALL_CYCLES = 40


def padded_shape(tensor: Tensor, rank: int) -> Shape:
    """Its shape when it is broadcast among tensors of `rank` dimensions."""
    return (1,) * (rank - len(tensor.shape)) + tensor.shape


def constants(op: Op) -> Mapping[Hashable, int]:
    """The flash that an operator's constant operands take."""
    return {tensor.storage: tensor.nbytes for tensor in op.inputs if tensor.is_constant}


def candidates(
    op: Op, name: str, emit: Callable[[Site, int], str], cycles: int, flash: int, units: tuple[Unit, ...]
) -> Iterator[Candidate]:
    """The kernel must work from first element to last.

    `emit` is told how many of the output's leading axes the caller loops over: 0 for the whole, 2 for a row.
    """
    output = op.output
    streamed = {
        i: tensor for i, tensor in enumerate(op.inputs) if tensor.size == output.size and not tensor.is_constant
    }
    overlapping = {i: tensor for i, tensor in streamed.items() if _may_alias(tensor, output)}
    lead = {i: max(output.nbytes - tensor.nbytes, 0) for i, tensor in overlapping.items()}
    whole = Candidate(name, lambda site: emit(site, 0), cycles, flash, units, shared=constants(op), lead=lead)
    yield whole

    rank = len(output.shape)
    if output.height > 1 and streamed:
        rows_match = all(len(tensor.shape) == rank for tensor in streamed.values())
        others = [tensor for i, tensor in enumerate(op.inputs) if i not in streamed]
        if rows_match and all(padded_shape(tensor, rank)[:2] == (1, 1) for tensor in others):
            rows = Rows(operands=tuple(streamed), in_place=all(lead.get(i) == 0 for i in streamed))
            cycles += output.height * CALL_CYCLES
            yield replace(
                whole, name=f"{name}_rows", emit=lambda site: emit(site, 2), cycles=cycles, rows=rows, lead={}
            )


def _may_alias(source: Tensor, result: Tensor) -> bool:
    """Whether a C compiler must keep loads of one type and stores of the other in order."""
    return source.dtype == result.dtype or 1 in (source.dtype.itemsize, result.dtype.itemsize)
