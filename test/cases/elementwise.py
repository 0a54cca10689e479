"""Every element-wise operator on every type that an oracle runs."""

import numpy as np

from cases.arithmetic import SHAPES
from cases.table import builder
from support.firmware import Case

MICRO, LITERT = "tflite-micro", "litert"
# The oracle of each operator on int8, int16 and float32; None where neither has it, or we do not.
UNARY = {
    **dict.fromkeys(("LOGISTIC", "TANH", "RELU", "LEAKY_RELU", "ABS", "RSQRT"), (MICRO, MICRO, MICRO)),
    "RELU6": (LITERT, LITERT, MICRO),  # TFLite Micro ignores the output's scale
    **dict.fromkeys(("RELU_N1_TO_1", "RELU_0_TO_1"), (LITERT, None, LITERT)),
    **dict.fromkeys(("HARD_SWISH", "ELU"), (MICRO, None, MICRO)),
    "GELU": (LITERT, None, LITERT),
    **dict.fromkeys(("NEG", "EXP", "LOG"), (LITERT, LITERT, MICRO)),
    "SQRT": (LITERT, None, MICRO),
    **dict.fromkeys(("SQUARE", "SIN", "COS", "FLOOR", "CEIL", "ROUND"), (None, None, MICRO)),
}
BINARY = ("ADD", "SUB", "MUL", "DIV", "SQUARED_DIFFERENCE", "PRELU", "MAXIMUM", "MINIMUM")
ACTIVATED = ("ADD", "SUB", "MUL", "DIV")
OPTIONS = {"LEAKY_RELU": [{"alpha": 0.1}, {"alpha": -0.7}, {"alpha": 2.5}], "GELU": [{}, {"approximate": True}]}
FIXED_OUTPUTS = {
    ("LOGISTIC", "int8"): {"scale": 1 / 256, "zero_point": -128},
    ("TANH", "int8"): {"scale": 1 / 128, "zero_point": 0},
    ("LOGISTIC", "int16"): {"scale": 2**-15},
    ("TANH", "int16"): {"scale": 2**-15},
}
IMAGE = (1, 4, 3, 6)


def spread(b, dtype, shape):
    """Values over the whole range of an integer type, in random order; every one, if there is room."""
    if dtype == "float32":
        return b.random.permutation(np.arange(np.prod(shape)) - np.prod(shape) // 2).reshape(shape).astype(dtype) / 16
    limits = np.iinfo(dtype)
    values = np.linspace(limits.min, limits.max, np.prod(shape)).round()
    values[np.abs(values).argmin()] = 0
    return b.random.permutation(values).reshape(shape).astype(dtype)


def unary_case(kind, dtype, oracle, seed=0, scale=None):
    b = builder(f"{kind} {dtype} {seed}")
    steps = 2 ** (8 * np.dtype(dtype).itemsize)
    scale = None if dtype == "float32" else scale or 2 ** b.random.uniform(1, 5) / steps
    x = b.input((1, 4, 8, 32 if dtype == "int16" else 8), dtype, scale, 0 if kind == "NEG" else None)
    options = OPTIONS.get(kind, [{}])
    y = b.like(x) if kind == "NEG" else b.tensor(x.shape, dtype, **FIXED_OUTPUTS.get((kind, dtype), {}))
    model = b.build(b.op(kind, [x], [y], **options[seed % len(options)]))
    records = [spread(b, dtype, x.shape) for _ in range(2)]
    if kind in ("SQRT", "RSQRT") and dtype != "float32":  # the oracles fail on negative inputs
        records = [values.clip(x.zero_point) for values in records]
    if kind == "NEG" and dtype != "float32":  # LiteRT negates what is stored, which is right only here
        records = [values.clip(-np.iinfo(dtype).max) for values in records]
    return Case(model, [[values] for values in records], oracle)


def unary(seeds=3):
    models = {
        f"{kind} {dtype} {seed}": unary_case(kind, dtype, oracle, seed)
        for kind, oracles in UNARY.items()
        for dtype, oracle in zip(("int8", "int16", "float32"), oracles, strict=True)
        for seed in range(seeds if kind in OPTIONS or dtype == "int8" else 1)
        if oracle
    }
    for kind in ("LOGISTIC", "TANH"):
        for label, scale in {"q12": 2**-12, "q11": 2**-11, "wrapping": 16.9}.items():
            models[f"{kind} int16 {label}"] = unary_case(kind, "int16", MICRO, scale=scale)
        models[f"{kind} int8 coarse"] = unary_case(kind, "int8", MICRO, scale=5.0)
        models[f"{kind} int8 very coarse"] = unary_case(kind, "int8", LITERT, scale=36.7)
    for kind in ("ABS", "NEG"):
        b = builder(f"{kind} int32")
        x = b.input(IMAGE, "int32")
        records = [[b.random.integers(-(2**31) + 1, 2**31, IMAGE, np.int32)] for _ in range(2)]
        models[f"{kind} int32"] = Case(b.build(b.op(kind, [x], [b.like(x)])), records, LITERT)
    return models


def _values(b, dtype, shape, zero_point=None):
    """Random values; none at `zero_point`, for a divisor."""
    if dtype == "float32":
        return np.asarray(b.random.uniform(-4, 4, shape), dtype)
    limit = {"int8": 128, "int16": 32768, "int32": 20000}[dtype]
    values = b.random.integers(-limit, limit, shape)
    return np.where(values == zero_point, values + 1, values).astype(dtype)


def binary_case(kind, dtype, shapes, label="", constant=None, scale=None, **options):
    """`constant` is the position of the operand that is one."""
    b = builder(f"{kind} {dtype} {label}")
    operands, varying = [], []
    for position, shape in enumerate(shapes):
        own = "int8" if (kind, dtype, position) == ("PRELU", "int16", 1) else dtype
        first = operands[0] if operands and kind in ("MAXIMUM", "MINIMUM") else b.tensor(shape, own)
        avoided = first.zero_point or 0 if kind == "DIV" and position else None
        if position == constant:
            operands.append(b.constant(_values(b, own, shape, avoided), own, first.scale, first.zero_point))
        else:
            operands.append(b.input(shape, own, first.scale, first.zero_point))
            varying.append((own, shape, avoided))
    if kind == "DIV" and dtype == "int8":  # at coarser scales the reference shifts by over 31 bits, which is undefined
        scale = operands[0].scale / operands[1].scale / 200
    shape = np.broadcast_shapes(*shapes)
    y = b.like(operands[0], shape) if kind in ("MAXIMUM", "MINIMUM") else b.tensor(shape, dtype, scale)
    model = b.build(b.op(kind, operands, [y], **options))
    records = [[_values(b, *operand) for operand in varying] for _ in range(4)]
    micro_lacks = (kind, dtype) == ("DIV", "int16") or (dtype == "int32" and options)  # it ignores their activation
    return Case(model, records, LITERT if micro_lacks else MICRO)


def binary():
    models = {}

    def case(kind, dtype, label, shapes, **keywords):
        models[f"{kind} {dtype} {label}"] = binary_case(kind, dtype, shapes, label, **keywords)

    large = ((1, 8, 8, 16), (1, 8, 8, 16))
    for kind in BINARY:
        for dtype in ("int8", "int16", "float32", "int32")[: 3 if kind == "PRELU" else 4]:
            case(kind, dtype, "same shapes", large)
            case(kind, dtype, "by channel", (IMAGE, (6,)), constant=1)
            if kind in ACTIVATED:
                case(kind, dtype, "relu6", ((3, 1), IMAGE), constant=0, fused_activation_function="RELU6")
        case(kind, "int8", "scalar", (large[0], ()), constant=1)
        if kind != "PRELU":
            case(kind, "int8", "scalar first", ((), large[0]), constant=0)
    for label in ("by pixel", "outer", "five loops", "batch"):
        case("SUB", "float32", label, SHAPES[label])
    for kind in ("SUB", "MUL", "PRELU"):
        case(kind, "int8", "by pixel first", ((1, 4, 3, 1), IMAGE))
    for kind in ("MUL", "PRELU"):
        case(kind, "int8", "enlarging", large, scale=4e-4)
        case(kind, "int8", "greatly enlarging", large, scale=1e-7)
    for dtype in ("float32", "int32"):
        b = builder(f"ADD_N {dtype}")
        x, y, z = (b.input(IMAGE, dtype) for _ in range(3))
        model = b.build(b.op("ADD_N", [x, y, b.constant(_values(b, dtype, IMAGE)), z, x], [b.like(x)]))
        models[f"ADD_N {dtype}"] = Case(model, oracle=LITERT)
    b, far = builder("ADD_N infinite"), np.float32([np.inf, -np.inf, 3e38, 1])
    x = b.input(far.shape, "float32")
    models["ADD_N infinite"] = Case(b.build(b.op("ADD_N", [x, x], [b.like(x)])), [[far], [-far]])
    return models


def conversions():
    """Those that `cases.conversions` leaves out."""
    models = {}
    pairs = {("int8", "int32"): MICRO, ("int16", "int32"): MICRO, ("int32", "int8"): MICRO, ("int32", "int16"): MICRO}
    for (source, result), oracle in (pairs | {("uint8", "uint8"): LITERT, ("uint8", "int16"): LITERT}).items():
        b = builder(f"{source} to {result}")
        x, y = (
            make(IMAGE, dtype, *((0.004, 500) if dtype == "int32" else ()))
            for make, dtype in ((b.input, source), (b.tensor, result))
        )
        models[f"QUANTIZE {source} to {result}"] = Case(b.build(b.op("QUANTIZE", [x], [y])), oracle=oracle)
    types = ("bool", "int8", "uint8", "int16", "int32", "float32")
    for source in (*types, "int64"):
        b = builder(f"CAST {source}")
        x = b.input(IMAGE, source)
        model = b.build(*(b.op("CAST", [x], [b.tensor(IMAGE, result)]) for result in types))
        low, high = (0, 127) if source == "float32" else (-70000, 70000)
        values = [b.random.uniform(low, high, IMAGE) * b.random.integers(0, 2, IMAGE) for _ in range(2)]
        records = [[(v if source == "float32" else v.astype(np.int64)).astype(source)] for v in values]
        models[f"CAST {source}"] = Case(model, records, LITERT)
    return models
