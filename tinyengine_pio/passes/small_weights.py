from tinyengine_pio.ir.graph import Graph


def keep_weights_small(graph: Graph) -> Graph:
    return graph
