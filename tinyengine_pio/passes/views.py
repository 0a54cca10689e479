"""Turns operators that leave the bytes as they are into views, which cost nothing."""

from dataclasses import replace

from tinyengine_pio.ir.graph import Graph, Op, Tensor
from tinyengine_pio.passes.rewrite import substitute


def _keeps_bytes(op: Op) -> bool:
    if op.kind == "TRANSPOSE":
        shape = op.inputs[0].shape
        moved = [axis % len(shape) for axis in op.inputs[1].values.tolist() if shape[axis] > 1]
        return moved == sorted(moved)
    return op.kind == "RESHAPE"


def use_views(graph: Graph) -> Graph:
    views: dict[Tensor, Tensor] = {}
    ops = []
    for op in graph.ops:
        # State changes during an inference, so a view of it would not keep the value that was read.
        if not _keeps_bytes(op) or op.inputs[0] in graph.state or op.output in graph.state:
            ops.append(op)
            continue
        source = views.get(op.inputs[0], op.inputs[0])
        if source.is_constant:
            views[op.output] = replace(op.output, data=source.values.reshape(op.output.shape))
        else:
            views[op.output] = replace(op.output, view_of=source.storage)
    return substitute(graph, ops, views)
