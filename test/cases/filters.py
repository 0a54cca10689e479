"""Convolution, depthwise and dense layers."""

import numpy as np

from cases.table import builder, one_layer

# What follows the sum of products is the same in all three.
ARITHMETIC = {
    "no bias": {"bias": False},
    "per tensor": {"per_channel": False},
    "relu": {"activation": "RELU"},
    "relu6": {"activation": "RELU6", "scale": 0.04, "zero_point": -90},
    "relu n1 to 1": {"activation": "RELU_N1_TO_1", "scale": 0.02, "zero_point": 5},
    "lowest zero point": {"source": {"zero_point": -128}},
    "highest zero point": {"source": {"zero_point": 127}},
    "extreme weights": {"weights": -128},
    "left shift": {"weights": 1, "weight_scales": 1.0, "source": {"scale": 0.5}, "scale": 0.2, "bias": False},
    "ties": {"weights": 1, "weight_scales": 0.5, "source": {"scale": 0.25}, "scale": 1.0},
}

WINDOWS = {
    "1x1": ((1, 3, 5, 8), {"kernel": 1}),
    "1x1 stride 2": ((1, 5, 6, 4), {"kernel": 1, "stride": 2}),
    "3x3": ((1, 5, 7, 4), {"kernel": 3}),
    "3x3 valid": ((1, 5, 6, 3), {"kernel": 3, "padding": "VALID"}),
    "3x3 stride 2 even": ((1, 8, 6, 3), {"kernel": 3, "stride": 2}),
    "3x3 stride 2 odd": ((1, 7, 9, 5), {"kernel": 3, "stride": 2}),
    "even kernel": ((1, 6, 5, 2), {"kernel": (2, 4)}),
    "tall kernel": ((1, 21, 10, 1), {"kernel": (10, 4), "stride": 2}),
    "stride over kernel": ((1, 9, 11, 4), {"kernel": 2, "stride": (3, 4), "padding": "VALID"}),
    "kernel over image": ((1, 2, 3, 4), {"kernel": (5, 7)}),
    "one pixel": ((1, 1, 1, 7), {"kernel": 3}),
    "one row": ((1, 1, 12, 6), {"kernel": (1, 5)}),
    "one column": ((1, 12, 1, 8), {"kernel": (5, 1), "padding": "VALID"}),
    "dilated": ((1, 7, 8, 3), {"kernel": 3, "dilation": (2, 3)}),
    "dilated strided": ((1, 9, 9, 4), {"kernel": 3, "dilation": 2, "stride": 2, "padding": "VALID"}),
    "dilated past the image": ((1, 3, 3, 2), {"kernel": 2, "dilation": 4}),
    "batch": ((3, 4, 5, 3), {"kernel": 3, "stride": (2, 1)}),
}

# (top, bottom), (left, right), stride
PADDINGS = {
    "even": ((1, 1), (1, 1), 1),
    "trailing": ((0, 1), (0, 1), 2),
    "wider than the kernel": ((4, 3), (3, 5), 1),
}


def conv():
    table = {label: (shape, {"channels": 5, **window}) for label, (shape, window) in WINDOWS.items()}
    table |= {label: ((1, 4, 4, 3), {"channels": 4, "kernel": 2, **rest}) for label, rest in ARITHMETIC.items()}
    table["one channel"] = ((1, 4, 4, 9), {"channels": 1, "kernel": 3})
    return one_layer("conv", table) | _after_pad("conv", channels=3)


def grouped_conv():
    shapes = {"2 groups": (2, 3, 4), "a group for each channel": (4, 1, 2), "one output a group": (3, 2, 1)}
    return {f"conv {label}": _grouped(builder(label), *shape) for label, shape in shapes.items()}


def depthwise():
    table = WINDOWS | {label: ((1, 4, 4, 5), {"kernel": 2, **rest}) for label, rest in ARITHMETIC.items()}
    table["multiplier 3"] = ((1, 5, 4, 2), {"multiplier": 3})
    table["multiplier 8 of one channel"] = ((1, 13, 10, 1), {"kernel": (10, 8), "stride": 2, "multiplier": 8})
    return one_layer("depthwise", table) | _after_pad("depthwise")


def dense():
    table = {f"{depth} to {units}": ((1, depth), {"units": units}) for depth, units in [(1, 3), (7, 1), (300, 17)]}
    table |= {label: ((6, 5), {"units": 8, **rest}) for label, rest in ARITHMETIC.items()}
    table["flattened"] = ((1, 3, 2, 4), {"units": 6})
    table["kept dimensions"] = ((2, 3, 9), {"units": 4, "keep_num_dims": True})
    return one_layer("dense", table)


def _after_pad(layer, **keywords):
    models = {}
    for label, (rows, columns, stride) in PADDINGS.items():
        b = builder(f"{layer} {label}")
        x = b.pad(b.input((1, 4, 6, 4)), [(0, 0), rows, columns, (0, 0)])
        y = getattr(b, layer)(x, kernel=3, stride=stride, padding="VALID", **keywords)
        models[f"{layer} after pad {label}"] = b.build(y)
    return models


def _grouped(b, groups, depth, group_channels):
    channels = groups * group_channels
    x = b.input((1, 4, 5, groups * depth))
    scales = np.float32(b.random.uniform(0.001, 0.002, channels))
    weights = b.constant(b.random.integers(-127, 128, (channels, 3, 3, depth)), "int8", scales)
    bias = b.constant(b.random.integers(-3000, 3000, channels), "int32", scales * x.scale)
    y = b.tensor((1, 4, 5, channels))
    return b.build(b.op("CONV_2D", [x, weights, bias], [y], padding="SAME", stride_h=1, stride_w=1))
