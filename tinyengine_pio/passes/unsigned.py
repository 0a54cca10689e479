from tinyengine_pio.ir.graph import Graph


def shift_uint8(graph: Graph) -> Graph:
    return graph
