from tinyengine_pio.ir.graph import Graph


def fold_dilation(graph: Graph) -> Graph:
    return graph
