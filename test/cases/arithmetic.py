"""ADD and MUL."""

from cases.table import builder

SHAPES = {
    "images": ((1, 5, 4, 8), (1, 5, 4, 8)),
    "odd size": ((1, 3, 3, 3), (1, 3, 3, 3)),
    "one element": ((1,), (1,)),
    "batch": ((2, 3, 2, 5), (2, 3, 2, 5)),
    "scalar": ((1, 3, 4, 5), ()),
    "by channel": ((1, 3, 4, 5), (5,)),
    "by channel first": ((1, 1, 1, 6), (1, 4, 3, 6)),
    "by pixel": ((1, 3, 4, 5), (1, 3, 4, 1)),
    "lower rank": ((1, 3, 4, 5), (3, 4, 5)),
    "outer": ((7, 1), (1, 6)),
    "five loops": ((2, 1, 3, 1, 4), (1, 3, 1, 2, 1)),
}
CONSTANT_SHAPES = {"scalar": (), "by channel": (6,), "whole": (1, 3, 4, 6), "larger": (2, 3, 4, 6)}
# Keywords of the two inputs and the result.
QUANTIZATIONS = {
    "relu": ({}, {}, {"activation": "RELU"}),
    "relu6": ({}, {}, {"activation": "RELU6", "scale": 0.05, "zero_point": -20}),
    "extreme zero points": ({"zero_point": -128}, {"zero_point": 127}, {}),
    "distant scales": ({"scale": 1e-4}, {"scale": 3.0}, {}),
    "ties": ({"scale": 0.25}, {"scale": 0.25}, {"scale": 0.5}),
    "saturating": ({"scale": 0.5}, {"scale": 0.7}, {"scale": 0.1}),
}


def add():
    return _binary("add")


def mul():
    return _binary("mul")


def _binary(layer):
    models = {}

    def case(label, operands, **result):
        b = builder(f"{layer} {label}")
        models[f"{layer} {label}"] = b.build(getattr(b, layer)(*operands(b), **result))

    for label, shapes in SHAPES.items():
        case(label, lambda b, shapes=shapes: map(b.input, shapes))
    for label, shape in CONSTANT_SHAPES.items():
        case(f"constant {label}", lambda b, shape=shape: (b.input((1, 3, 4, 6)), b.random_constant(shape)))
        case(f"constant {label} first", lambda b, shape=shape: (b.random_constant(shape), b.input((1, 3, 4, 6))))
    for label, (*inputs, result) in QUANTIZATIONS.items():
        case(label, lambda b, inputs=inputs: [b.input((1, 8, 8, 8), **keywords) for keywords in inputs], **result)
    case("itself", lambda b: [b.input((1, 4, 3, 4))] * 2)
    return models
