"""Pools, reductions, normalisations and resizing. Most functions take the type of the values."""

import numpy as np

from cases.table import builder, one_layer

POOLS = {
    "2x2": ((1, 6, 8, 3), {}),
    "3x3 same": ((1, 5, 6, 4), {"kernel": 3, "stride": 1, "padding": "SAME"}),
    "uneven same": ((1, 7, 5, 2), {"kernel": (2, 4), "stride": (2, 3), "padding": "SAME"}),
    "unread edge": ((1, 5, 5, 4), {"kernel": 4}),
    "batch": ((2, 4, 4, 5), {}),
    "relu6": ((1, 4, 4, 8), {"activation": "RELU6", "source": {"scale": 0.2, "zero_point": 3}}),
    "window wider than the image": ((1, 4, 3, 8), {"kernel": 7, "stride": 1, "padding": "SAME"}),
    "full halfwords": ((1, 16, 17, 4), {"kernel": 16, "stride": 1}),
    "beyond a halfword": ((1, 17, 18, 4), {"kernel": 17, "stride": 1}),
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


RESIZES = {  # the input's shape and the output's size
    "double": ((1, 3, 4, 3), (6, 8)),
    "uneven": ((2, 5, 3, 2), (7, 10)),
    "shrink": ((1, 9, 11, 1), (4, 3)),
    "from one pixel": ((1, 1, 1, 4), (3, 5)),
    "to one row": ((1, 4, 4, 2), (1, 9)),
}
CONVENTIONS = {"plain": {}, "corners": {"align_corners": True}, "centres": {"half_pixel_centers": True}}


def _typed(table, dtype):
    """The table for another type than int8, without the quantisation that only suits int8."""
    if dtype == "int8":
        return table
    plain = {label: case for label, case in table.items() if "scale" not in label}
    return {f"{dtype} {label}": (shape, kw | {"source": {"dtype": dtype}}) for label, (shape, kw) in plain.items()}


def _models(prefix, table, layer):
    """{label: model}, where `layer(builder, *case)` gives the output."""
    builders = {label: builder(f"{prefix} {label}") for label in table}
    return {f"{prefix} {label}": b.build(layer(b, *table[label])) for label, b in builders.items()}


def _pick(table, *labels):
    return {label: table[label] for label in labels}


def pools(dtype="int8"):
    table = _typed(POOLS, dtype)
    return one_layer("average_pool", table) | one_layer("max_pool", table)


def l2_pool():
    def layer(b, shape, result, kernel, padding, activation):
        window = {"filter_height": kernel, "filter_width": kernel, "stride_h": 2, "stride_w": 2, "padding": padding}
        x = b.input(shape, "float32")
        return b.op("L2_POOL_2D", [x], [b.like(x, result)], fused_activation_function=activation, **window)

    table = {
        "same": ((2, 5, 6, 3), (2, 3, 3, 3), 3, "SAME", "NONE"),
        "global": ((1, 4, 4, 8), (1, 1, 1, 8), 4, "VALID", "RELU6"),
    }
    return _models("l2_pool", table, layer)


def mean(dtype="int8"):
    return one_layer("mean", _typed(MEANS, dtype))


def along_axes(kind, dtype):
    """SUM, REDUCE_MAX or REDUCE_MIN."""

    def layer(b, shape, keywords):
        axes, keep_dims = keywords.get("axes", (1, 2)), keywords.get("keep_dims", False)
        x = b.input(shape, dtype)
        result = np.zeros(shape).sum(tuple({axis % len(shape) for axis in axes}), keepdims=keep_dims)
        y = b.like(x, result.shape)
        if kind == "SUM" and dtype != "float32":
            y = b.tensor(result.shape, dtype, x.scale * 1.3 * np.sqrt(np.prod(shape) / result.size))
        return b.op(kind, [x, b.constant(axes)], [y], keep_dims=keep_dims)

    table = _pick(MEANS, "image", "batch", "width", "channels", "everything", "repeated axis", "alternate axes")
    return _models(f"{kind} {dtype}", table, layer)


def positions(kind, dtype, result="int32"):
    """ARG_MAX or ARG_MIN."""

    def layer(b, shape, axis):
        y = b.tensor(np.delete(shape, axis), result)
        return b.op(kind, [b.input(shape, dtype), b.constant(axis)], [y], output_type=y.entry.type)

    table = {
        "vector with ties": ((700,), 0),
        "classes": ((1, 3, 5, 7), -1),
        "height": ((1, 6, 3, 2), [1]),
        "rank 5": ((2, 3, 4, 2, 3), 2),
    }
    return _models(f"{kind} {dtype} {result}", table, layer)


def softmax(dtype="int8"):
    table = _typed(SOFTMAXES, dtype)
    if dtype == "int16":  # the pairs reach every entry of both tables
        table["int16 pairs"] = ((4000, 2), {"source": {"dtype": dtype, "scale": 2e-4}})
        table |= {f"int16 scale {s}": ((60, 9), {"source": {"dtype": dtype, "scale": s}}) for s in (1e-6, 0.003, 2)}
    if dtype == "uint8":
        table = {label: (shape, kw | {"scale": 1 / 256, "zero_point": 0}) for label, (shape, kw) in table.items()}
    return one_layer("softmax", table)


def widening_softmax():
    result = {"dtype": "int16", "scale": 1 / 65536, "zero_point": -32768}
    table = SOFTMAXES | {"longest": ((1, 4095), {})}
    return one_layer("softmax", {f"widening {label}": (shape, kw | result) for label, (shape, kw) in table.items()})


def _normalisation(kind, dtype, table, scale, zero_point):
    def layer(b, shape, keywords):
        if dtype == "float32":
            return b.op(kind, [b.input(shape, dtype)], [b.tensor(shape, dtype)])
        y = b.tensor(shape, dtype, scale, zero_point + 128 * (dtype == "uint8"))
        return b.op(kind, [b.input(shape, dtype, **keywords.get("source", {}))], [y])

    return _models(f"{kind} {dtype}", table, layer)


def log_softmax(dtype):
    table = _pick(SOFTMAXES, "image", "long") if dtype == "float32" else SOFTMAXES | {"many": ((3000, 5), {})}
    table.pop("scale 0.0001", None)  # every output would be the same
    return _normalisation("LOG_SOFTMAX", dtype, table, 1 / 16, 127)


def l2_normalization(dtype):
    shapes = {"single": (256, 1), "pairs": (3000, 2), "image": (2, 3, 4, 5), "embedding": (20, 128), "long": (1, 32767)}
    return _normalisation(
        "L2_NORMALIZATION", dtype, {label: (shape, {}) for label, shape in shapes.items()}, 1 / 128, 0
    )


def resize(kind, dtype):
    def layer(b, shape, size, options):
        x = b.input(shape, dtype)
        return b.op(kind, [x, b.constant(size)], [b.like(x, (shape[0], *size, shape[3]))], **options)

    table = {f"{label} {name}": (*case, kw) for label, case in RESIZES.items() for name, kw in CONVENTIONS.items()}
    return _models(f"{kind.removeprefix('RESIZE_')} {dtype}", table, layer)
