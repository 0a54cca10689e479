from collections.abc import Mapping

from tinyengine_pio.ir.graph import Graph


def bind_custom_ops(graph: Graph, functions: Mapping[str, str]) -> Graph:
    return graph
