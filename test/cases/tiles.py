"""Layers at the edges of tiled, unrolled kernels."""

import numpy as np

from cases.table import builder, one_layer

DEPTHS = (1, 2, 3, 4, 7, 8, 12, 13, 16, 17, 20, 24, 27, 33, 44, 48, 52, 61, 64, 100, 131)


def depths():
    """Each depth has another count of pixels and of channels, so that tiles are cut short in every way."""
    table = {}
    for i, depth in enumerate(DEPTHS):
        pixels, channels = 2 + i * 5 % 13, 1 + i * 4 % 9
        table[f"{pixels}x{depth} to {channels}"] = ((pixels, depth), {"units": channels, "per_channel": i % 3 > 0})
    return one_layer("dense", table)


def vectors():
    sizes = [(1, 9), (4, 1), (4, 8), (5, 2), (8, 3), (20, 7), (24, 6), (36, 13), (67, 12), (132, 17), (256, 5)]
    sizes += [(1040, 2), (1028, 9)]  # long enough to be widened as they are read
    table = {f"{d} to {n}": ((1, d), {"units": n, "per_channel": n % 2 > 0}) for d, n in sizes}
    return one_layer("dense", table)


def blocks():
    table = {
        "pointwise": ((1, 2, 29, 68), {"channels": 7}),
        "shared columns": ((1, 2, 26, 3), {"channels": 4, "kernel": 3}),
        "separate windows": ((2, 2, 13, 5), {"channels": 3, "kernel": (1, 3), "dilation": 2}),
    }
    return one_layer("conv", table)


def far_offsets():
    """Pixels, windows or weights that are further apart than a load or store can reach."""
    conv = {
        "many outputs": ((1, 1, 5, 4), {"channels": 1400, "per_channel": False}),
        "many inputs": ((1, 1, 9, 700), {"channels": 3}),
        "very many inputs": ((1, 2, 3, 4100), {"channels": 2, "stride": (1, 2)}),
        "many taps": ((1, 11, 12, 52), {"channels": 3, "kernel": (11, 2), "padding": "VALID"}),
    }
    depthwise = {
        "many channels": ((1, 2, 7, 700), {"kernel": 3, "per_channel": False}),
        "long rows": ((1, 9, 5, 300), {"kernel": (3, 1), "per_channel": False}),
        "most rows": ((1, 33, 3, 2), {"kernel": (32, 2)}),
        "most columns": ((1, 3, 33, 2), {"kernel": (2, 32), "padding": "VALID"}),
        "too many rows": ((1, 40, 2, 3), {"kernel": (33, 1)}),
    }
    return one_layer("conv", conv) | one_layer("depthwise", depthwise)


def lines():
    table = {
        f"{width} wide {taps} taps stride {stride} dilation {dilation}": (
            (1, 3, width, 1 + width % 5),
            {"kernel": (2 + width % 2, taps), "stride": (1, stride), "dilation": (1, dilation)},
        )
        for width, taps, stride, dilation in [
            (9, 3, 1, 1), (10, 2, 1, 1), (19, 5, 1, 1), (37, 3, 1, 1), (41, 4, 2, 1), (23, 7, 2, 1),
            (31, 3, 3, 1), (22, 3, 1, 2), (26, 4, 3, 2), (33, 3, 4, 2), (17, 2, 2, 3),
        ]
    }  # fmt: skip
    table["columns"] = ((1, 23, 6, 3), {"kernel": (5, 2), "stride": 2, "dilation": (1, 2), "padding": "VALID"})
    table["columns multiplier"] = ((1, 14, 3, 3), {"kernel": (4, 1), "multiplier": 2})
    table["batch multiplier"] = ((2, 3, 11, 3), {"multiplier": 2})
    return one_layer("depthwise", table)


def wide_padding():
    """Whole tiles, and whole blocks, see nothing but padding."""
    models = {}
    for layer, keywords in (("conv", {"channels": 3}), ("depthwise", {})):
        for kernel, rows, columns in [(3, (4, 5), (21, 22)), ((14, 1), (7, 7), (11, 12)), ((3, 2), (20, 21), (0, 0))]:
            b = builder(label := f"{layer} {kernel} padded by {rows} {columns}")
            x = b.pad(b.input((1, 3, 4, 3)), [(0, 0), rows, columns, (0, 0)])
            models[label] = b.build(getattr(b, layer)(x, kernel=kernel, padding="VALID", **keywords))
    return models


def requantizing():
    """Channel 0 is ordinary where the others are odd, so that the output still varies."""
    random = np.random.default_rng(0)
    models = {}
    for layer, shape, weights_shape, keywords in [
        ("conv", (1, 3, 9, 8), (5, 1, 1, 8), {"channels": 5}),
        ("depthwise", (1, 3, 9, 5), (1, 3, 3, 5), {}),
    ]:
        small = random.integers(-1, 2, weights_shape)
        unit = {"source": {"scale": 1.0, "zero_point": 3}, "scale": 1.0, "zero_point": -7}
        table = {
            "multipliers above 1": {"weights": small, "weight_scales": [0.3, 0.7, 1.0, 1.9, 5.3], "bias": 2},
            "multiplier above 1": {"weights": small, "weight_scales": 1.3, "bias": False},
            "halves": {"weights": small, "weight_scales": 0.5, "bias": -3},
            "eighths": {"weights": small, "weight_scales": 0.125, "bias": -3},
            "tiny multipliers": {"weight_scales": [3e-3, 1e-5, 1e-7, 4e-10, 1e-12], "bias": [0, 5e4, 5e6, -1e9, 9]},
            "tiny multiplier": {"weight_scales": 1.1e-5, "bias": [0, 5e4, 1e7, -1e7, -9e6]},
            "huge biases": {"weight_scales": [0.4, 1e-5, 1e-5, 2e-6, 1e-5], "bias": [0, 9e6, -9e6, -3e7, 1e7]},
            "constant channels": {"weight_scales": [3e-3, 3e-3, 3e-3, 1e-9, 2.0], "bias": [0, 2e9, -2e9, 2e9, 1e6]},
            "both clamps": {"weight_scales": 1e-4, "activation": "RELU6", "scale": 0.05},
            "negative clamps": {"weight_scales": 1e-4, "activation": "RELU_N1_TO_1", "scale": 0.03, "zero_point": -80},
            "positive clamps": {"weights": small, "weight_scales": 0.2, "activation": "RELU6", "scale": 0.1}
            | {"zero_point": 20},
            "lowest weights": {"weights": random.choice([-128, 127], weights_shape), "weight_scales": 1e-3},
        }
        models |= one_layer(layer, {label: (shape, unit | keywords | rest) for label, rest in table.items()})
    heavy = {"units": 4, "weights": random.choice([120, 127], (4, 1100)), "source": {"zero_point": 0}}
    table = {"heavy sums": ((4, 1100), heavy), "heavy sums per tensor": ((1, 1100), heavy | {"per_channel": False})}
    return models | one_layer("dense", table)


def overlapping():
    """Layers whose output can share bytes with their input."""
    conv = {
        "narrowing": ((1, 6, 13, 12), {"channels": 7}),
        "widening": ((1, 6, 13, 5), {"channels": 11}),
        "3x3": ((1, 14, 9, 4), {"channels": 4, "kernel": 3}),
    }
    depthwise = {
        "3x3": ((1, 14, 9, 5), {}),
        "stride 2": ((1, 20, 9, 3), {"stride": 2, "multiplier": 2}),
        "one column": ((1, 50, 1, 6), {"kernel": (5, 1)}),
        "one column stride 2": ((1, 51, 1, 5), {"kernel": (3, 1), "stride": (2, 1), "dilation": (2, 1)}),
    }
    b = builder("add")
    add = b.build(b.add(b.input((1, 5, 3, 8)), b.input((1, 5, 3, 8))))
    return one_layer("conv", conv) | one_layer("depthwise", depthwise) | {"add": add}
