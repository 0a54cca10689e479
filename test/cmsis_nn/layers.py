"""One-layer models for the paths of CMSIS-NN's wrappers."""

import numpy as np

from cases import filters
from cases.table import builder, one_layer

# The 1xN kernel takes rows whose stride times channels is a multiple of 4.
ROWS = {
    "row odd kernel": ((1, 1, 9, 4), {"kernel": (1, 5)}),
    "row even kernel": ((2, 1, 9, 4), {"kernel": (1, 4)}),
    "row strided": ((1, 1, 12, 2), {"kernel": (1, 5), "stride": (1, 2)}),
    "row with a rest": ((1, 1, 13, 1), {"kernel": (1, 3), "stride": (1, 4), "padding": "VALID"}),
    "row under its kernel": ((1, 1, 3, 4), {"kernel": (1, 5)}),
}
POOLS = {
    "2x2": ((1, 4, 6, 5), {}),
    "padded": ((2, 5, 7, 3), {"kernel": (3, 4), "stride": (2, 1), "padding": "SAME", "activation": "RELU"}),
    "global": ((1, 5, 3, 18), {"kernel": (5, 3)}),
}


def single(label, shape, layer):
    b = builder(label)
    return b.build(layer(b, b.input(shape)))


def after_pad(layer, shape, rows, columns, **keywords):
    def padded(b, x):
        return getattr(b, layer)(b.pad(x, [(0, 0), rows, columns, (0, 0)]), padding="VALID", **keywords)

    return single(f"{layer} {rows} {columns}", shape, padded)


def grouped(shape, kernel, groups=2, bias=True):
    def layer(b, x):
        scales, size = np.float32(b.random.uniform(0.001, 0.002, 6)), (6, *kernel, shape[3] // groups)
        operands = [x, b.constant(b.random.integers(-127, 128, size), "int8", scales)]
        operands += [b.constant(b.random.integers(-3000, 3000, 6), "int32", scales * x.scale)] * bias
        return b.op("CONV_2D", operands, [b.tensor((*shape[:3], 6))], padding="SAME", stride_h=1, stride_w=1)

    return single(f"grouped {kernel}", shape, layer)


def on_the_library():
    """Each is one call to it, on every core."""
    models = filters.conv() | filters.grouped_conv() | filters.depthwise() | filters.dense()
    del models["depthwise after pad wider than the kernel"]
    models |= one_layer("conv", {label: (shape, {"channels": 3, **rest}) for label, (shape, rest) in ROWS.items()})
    models |= one_layer(
        "depthwise",
        {
            "strided row of one channel": ((1, 1, 13, 1), {"kernel": (1, 6), "stride": (1, 4), "multiplier": 3}),
            "two blocks without bias": ((1, 2, 2, 130), {"kernel": 2, "bias": False}),
        },
    )
    models |= one_layer("dense", {"scales 100x apart": ((3, 20), {"units": 6, "weight_scales": [1e-4, 1e-2] * 3})})
    models |= one_layer("max_pool", POOLS) | one_layer("average_pool", POOLS)
    models |= one_layer(
        "softmax", {"rows": ((3, 10), {}), "long": ((1, 511), {"beta": 0.3}), "sharp": ((2, 5), {"beta": 90})}
    )
    return models | {
        "grouped 1x1": grouped((1, 3, 3, 8), (1, 1)),
        "grouped row": grouped((1, 1, 7, 8), (1, 3)),
        "grouped without bias": grouped((1, 3, 3, 4), (2, 2), bias=False),
        "causal row": after_pad("conv", (1, 1, 8, 4), (0, 0), (2, 0), channels=3, kernel=(1, 3)),
        "padded pixel": after_pad("conv", (1, 1, 1, 4), (0, 0), (2, 1), channels=3, kernel=(1, 2)),
        "uneven padding": after_pad("conv", (1, 4, 4, 3), (2, 0), (0, 3), channels=3, kernel=3),
        "add": single("add", (1, 3, 5, 3), lambda b, x: b.add(x, b.input(x.shape), "RELU")),
        "add constant": single("add constant", (2, 7), lambda b, x: b.add(b.random_constant(x.shape), x)),
        "mul": single("mul", (1, 3, 5, 3), lambda b, x: b.mul(x, b.input(x.shape), "RELU6")),
    }
