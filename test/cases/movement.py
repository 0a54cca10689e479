"""Operators that only move elements."""

from cases.table import one_layer

FLOAT = {"source": {"dtype": "float32"}}
INT16 = {"source": {"dtype": "int16"}}

PADS = {
    "image": ((1, 3, 4, 3), {"paddings": [(0, 0), (1, 2), (2, 1), (0, 0)]}),
    "channels": ((1, 3, 2, 3), {"paddings": [(0, 0), (0, 0), (0, 0), (2, 3)]}),
    "one pixel": ((1, 1, 1, 1), {"paddings": [(0, 0), (2, 0), (0, 1), (1, 0)]}),
    "batch": ((1, 2, 2, 2), {"paddings": [(1, 1), (0, 1), (0, 0), (0, 0)]}),
    "nothing": ((1, 2, 3, 2), {"paddings": [(0, 0)] * 4}),
    "vector": ((5,), {"paddings": [(3, 1)]}),
    "five axes": ((2, 2, 3, 2, 2), {"paddings": [(1, 0), (0, 1), (1, 1), (2, 0), (0, 1)]}),
    "float": ((1, 2, 3, 2), {"paddings": [(0, 0), (1, 1), (1, 0), (0, 1)], **FLOAT}),
    "int16": ((3, 3), {"paddings": [(1, 0), (1, 2)], **INT16}),
}

TRANSPOSES = {
    "matrix": ((5, 7), {"permutation": [1, 0]}),
    "to channels last": ((1, 3, 4, 5), {"permutation": [0, 2, 3, 1]}),
    "whole pixels": ((2, 3, 4, 5), {"permutation": [0, 2, 1, 3]}),
    "identity": ((2, 3, 4), {"permutation": [0, 1, 2]}),
    "five axes": ((2, 3, 2, 4, 3), {"permutation": [4, 3, 2, 1, 0]}),
    "float": ((3, 4, 2), {"permutation": [2, 0, 1], **FLOAT}),
    "int16": ((3, 5), {"permutation": [1, 0], **INT16}),
}

RESIZES = {
    "double": ((1, 3, 4, 5), {"size": (6, 8)}),
    "uneven": ((2, 5, 7, 1), {"size": (13, 3)}),
    "aligned corners": ((1, 4, 6, 2), {"size": (7, 11), "align_corners": True}),
    "aligned to one row": ((1, 4, 3, 2), {"size": (1, 5), "align_corners": True}),
    "half pixel": ((1, 6, 14, 1), {"size": (9, 46), "half_pixel_centers": True}),
    "float32 rounding": ((1, 2, 26, 1), {"size": (82, 22)}),
    "float": ((1, 2, 3, 2), {"size": (5, 4), **FLOAT}),
}

RESHAPES = {"flatten": ((1, 3, 5, 3), {"shape": (1, 45)}), "float": ((2, 6), {"shape": (3, 4), **FLOAT})}


def movement():
    tables = {"pad": PADS, "transpose": TRANSPOSES, "resize": RESIZES, "reshape": RESHAPES}
    return {label: model for layer, table in tables.items() for label, model in one_layer(layer, table).items()}
