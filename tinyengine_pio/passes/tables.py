"""Turns 8-bit element-wise operators that all depend on one tensor into a single table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tinyengine_pio.ir.graph import Array, Graph, Op, Tensor
from tinyengine_pio.kernels.portable.elementwise import conversion, operators, tables
from tinyengine_pio.kernels.portable.elementwise.method import Results

MAX_BRANCHES = 8  # followed at once in search of their common source; bounds the time on any graph


def merge_tables(graph: Graph) -> Graph:
    """The portable kernels must have accepted every operator."""
    positions = {op: position for position, op in enumerate(graph.ops) if _is_tabular(op, graph)}
    absorbed: set[Op] = set()
    ops = []
    for op in reversed(graph.ops):
        if op not in absorbed:
            group = _group_ending_at(op, graph, positions) if op in positions else []
            absorbed.update(group)
            ops.append(_merged(group) if group else op)
    return replace(graph, ops=tuple(reversed(ops)))


def elementwise_results(op: Op) -> Results | None:
    """What computes an 8-bit element-wise operator in NumPy; None for an operator of another kind."""
    if op.kind in ("QUANTIZE", "CAST"):
        return conversion.byte_results
    return operators.METHODS[op.kind]["int8"].results if "int8" in operators.METHODS.get(op.kind, {}) else None


def _varying(op: Op) -> list[Tensor]:
    return [tensor for tensor in op.inputs if not tensor.is_constant]


def _is_tabular(op: Op, graph: Graph) -> bool:
    """State is left alone, since it may change between the first operator of a group and the last."""
    return (
        elementwise_results(op) is not None
        and bool(_varying(op))
        and all(t.dtype in (np.int8, np.uint8) and t not in graph.state for t in (*op.inputs, op.output))
        and all(np.ptp(t.values) == 0 if t.is_constant else t.size == op.output.size for t in op.inputs)
    )


def _group_ending_at(last: Op, graph: Graph, positions: Mapping[Op, int]) -> list[Op]:
    """The most operators, in order, that read one tensor and whose results nothing else needs, but for the last's."""
    group, sources, complete = {last: None}, set(_varying(last)), 0
    while 0 < len(sources) <= MAX_BRANCHES:
        if len(sources) == 1:
            complete = len(group)
        writers = [graph.producers[tensor] for tensor in sources if graph.producers.get(tensor) in positions]
        latest = max(writers, key=positions.__getitem__, default=None)
        if (
            not latest
            or latest.output in graph.outputs
            or any(op not in group for op in graph.consumers[latest.output])
        ):
            break
        group[latest] = None
        sources = sources - {latest.output} | set(_varying(latest))
    return list(group)[:complete][::-1]


def _merged(group: Sequence[Op]) -> Op:
    source, last = _varying(group[0])[0], group[-1]
    values: dict[Tensor, Array] = {source: tables.every_value(source)}
    for op in group:
        results = elementwise_results(op)
        assert results
        values |= {t: np.full(256, t.values.flat[0], np.int64) for t in op.inputs if t.is_constant}
        values[op.output] = results(op, *(values[tensor] for tensor in op.inputs))
    table = values[last.output]
    if source.dtype == last.output.dtype and np.array_equal(table, values[source]):
        return Op("RESHAPE", (source,), last.outputs, last.index)
    if len(group) == len(last.inputs) == 1:  # its own kernel is as fast, and the report keeps its name
        return last
    return Op(tables.KIND, (source,), last.outputs, last.index, {"table": table})
