from tinyengine_pio.ir.graph import Graph


def fold_constants(graph: Graph) -> Graph:
    return graph
