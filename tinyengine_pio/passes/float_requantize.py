"""Marks the layers that `requantize: float` applies to."""

from dataclasses import replace

import numpy as np

from tinyengine_pio.ir.graph import Graph, Op


def requantize_in_float(graph: Graph) -> Graph:
    def marked(op: Op) -> Op:
        applies = op.kind in ("CONV_2D", "DEPTHWISE_CONV_2D") and all(t.dtype == np.int8 for t in op.outputs)
        return replace(op, attrs={**op.attrs, "float_requantize": True}) if applies else op

    return replace(graph, ops=tuple(map(marked, graph.ops)))
