from tinyengine_pio.ir.graph import Graph


def prune_channels(graph: Graph) -> Graph:
    return graph
