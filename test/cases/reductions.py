"""Pools, MEAN and SOFTMAX."""

from cases.table import one_layer

POOLS = {
    "2x2": ((1, 6, 8, 3), {}),
    "3x3 same": ((1, 5, 6, 4), {"kernel": 3, "stride": 1, "padding": "SAME"}),
    "uneven same": ((1, 7, 5, 2), {"kernel": (2, 4), "stride": (2, 3), "padding": "SAME"}),
    "unread edge": ((1, 5, 5, 4), {"kernel": 4}),
    "batch": ((2, 4, 4, 5), {}),
    "relu6": ((1, 4, 4, 8), {"activation": "RELU6", "source": {"scale": 0.2, "zero_point": 3}}),
    "global": ((1, 5, 3, 8), {"kernel": (5, 3)}),
    "global odd channels": ((1, 4, 4, 7), {"kernel": 4}),
    "global one pixel": ((1, 1, 1, 8), {"kernel": 1}),
    "global one column": ((1, 6, 1, 4), {"kernel": (6, 1)}),
    "global padded": ((1, 3, 3, 4), {"kernel": 5, "padding": "SAME"}),
    "global batch": ((2, 3, 3, 4), {"kernel": 3}),
    "global relu": ((1, 2, 2, 16), {"activation": "RELU"}),
    "global beyond a halfword": ((1, 2, 300, 4), {"kernel": (2, 300)}),
}

MEANS = {
    "image": ((1, 5, 7, 8), {}),
    "image kept": ((1, 4, 3, 5), {"keep_dims": True}),
    "same scale": ((1, 3, 3, 12), {"source": {"scale": 0.1, "zero_point": -7}, "scale": 0.1, "zero_point": -7}),
    "batch": ((3, 2, 4, 4), {}),
    "height": ((1, 6, 3, 4), {"axes": [1]}),
    "width": ((1, 3, 6, 4), {"axes": [2]}),
    "channels": ((1, 3, 4, 9), {"axes": [-1], "keep_dims": True}),
    "time": ((1, 20, 8), {"axes": [1]}),
    "everything": ((2, 3, 4), {"axes": [0, 1, 2]}),
    "repeated axis": ((4, 5), {"axes": [1, -1]}),
    "axis of one": ((3, 1, 5), {"axes": [1]}),
    "alternate axes": ((2, 3, 2, 3, 2), {"axes": [0, 2, 4]}),
    "large": ((1, 20, 30, 4), {}),
}

SOFTMAXES = {
    "two classes": ((40, 2), {}),
    "one vector": ((1, 12), {}),
    "image": ((2, 3, 4, 5), {}),
    "beta": ((30, 7), {"beta": 0.37}),
    "long": ((2, 500), {}),
    **{f"scale {scale}": ((60, 9), {"source": {"scale": scale}}) for scale in (1e-4, 0.01, 0.0625, 0.11, 0.3, 2.5, 40)},
}


def pools():
    return one_layer("average_pool", POOLS) | one_layer("max_pool", POOLS)


def mean():
    return one_layer("mean", MEANS)


def softmax():
    return one_layer("softmax", SOFTMAXES)
