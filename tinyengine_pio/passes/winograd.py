from tinyengine_pio.config.options import ModelOptions
from tinyengine_pio.ir.graph import Graph


def quantize_for_winograd(graph: Graph, original: Graph, options: ModelOptions) -> Graph:
    return graph
