from tinyengine_pio.ir.graph import Graph


def merge_tables(graph: Graph) -> Graph:
    return graph
