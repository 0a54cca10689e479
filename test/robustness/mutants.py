"""Seeded damage to valid models of every family of operators."""

import random
from functools import cache

import numpy as np

from cases import arithmetic, boxes, elementwise, filters, movement, recurrent, reductions, weighted
from support.flatbuffer import DTYPES, pack, unpack
from support.networks import random_graph

INTEGERS = (-(2**31), -129, -5, -2, -1, 0, 1, 2, 3, 4, 7, 127, 255, 256, 32768, 65536, 2**24, 2**31 - 1)
REALS = (0.0, -1.0, np.nan, np.inf, 1e-45, 1e-38, 1e-20, 1e-9, 1e-4, 1.0, 300.0, 1e9, 1e20, 3e38)
SIZES = (0, 1, 2, 3, 5, 300, 70_000, 3_000_000, 2**31 - 1)


@cache
def families():
    """Lists of valid models. A mutant draws its family first, so that large ones do not crowd out the rest."""
    tables = [filters.conv(), filters.depthwise(), filters.dense(), arithmetic.add() | arithmetic.mul()]
    tables += [elementwise.unary(1), elementwise.binary(), elementwise.conversions(), movement.movement()]
    tables += [boxes.models(boxes.FOR_TFLITE_MICRO), boxes.models(boxes.FOR_LITERT), recurrent.svdfs("int8")]
    tables += [{seed: random_graph(seed, steps=3) for seed in range(12)}]
    for dtype in ("int8", "int16", "float32"):
        tables += [
            weighted.layers(dtype, ("3x3",)) | weighted.transposed(dtype) | weighted.products(dtype),
            reductions.pools(dtype) | reductions.mean(dtype) | reductions.along_axes("SUM", dtype),
            reductions.softmax(dtype) | reductions.resize("RESIZE_BILINEAR", dtype) | recurrent.lstms(dtype),
        ]
    tables += [reductions.log_softmax("int8") | reductions.l2_normalization("int8") | reductions.l2_pool()]
    return [[getattr(case, "model", case) for case in table.values()] for table in tables]


def mutant(seed, originals=None):
    """One of the `originals`, or of any family, damaged."""
    rng = random.Random(seed)
    data = rng.choice(originals or rng.choice(families()))
    if rng.random() < 0.15:
        return _raw(rng, bytearray(data))
    model = unpack(data)
    graph = rng.choice(model.subgraphs) if model.subgraphs[1:] else model.subgraphs[0]
    for _ in range(rng.choice((1, 1, 1, 2))):
        rng.choice(EDITS)(rng, model, graph)
    return pack(model)


def _raw(rng, content):
    at = rng.randrange(8, len(content) - 4)
    if rng.random() < 0.1:
        return bytes(content[:at])
    word = rng.choice(INTEGERS).to_bytes(4, "little", signed=True)
    content[at & ~3 : (at & ~3) + 4] = word
    return bytes(content)


def _changed(rng, values, choices):
    """With one value replaced, dropped or added."""
    values = [] if values is None else np.asarray(values).tolist()
    at = rng.randrange(len(values) or 1)
    start, stop = rng.choice([(at, at + 1)] * 4 + [(at, at)])
    values[start:stop] = [rng.choice(choices)] if rng.random() < 0.85 else []
    return values


def _index(rng, model, graph):
    table, field = rng.choice([graph, *graph.operators, *graph.operators]), rng.choice(("inputs", "outputs"))
    setattr(table, field, _changed(rng, getattr(table, field), range(-1, len(graph.tensors) + 1)))


def _shape(rng, model, graph):
    tensor = rng.choice(graph.tensors)
    tensor.shape = _changed(rng, tensor.shape, SIZES)


def _every_shape(rng, model, graph):
    """Resizes an axis of all activations alike, which often leaves the model valid."""
    axis, size = rng.randrange(4), rng.choice(SIZES)
    for tensor in graph.tensors:
        if not tensor.buffer and tensor.shape is not None and axis < len(tensor.shape):
            tensor.shape = [size if position == axis else old for position, old in enumerate(tensor.shape)]


def _quantization(rng, model, graph):
    tensor = rng.choice(graph.tensors)
    if (table := tensor.quantization) is None:
        return
    if rng.random() < 0.1:
        tensor.quantization = None
    elif rng.random() < 0.7:
        table.scale = [rng.choice(REALS)] * len(table.scale)
    else:
        table.zeroPoint = [rng.choice((-128, *INTEGERS))] * len(table.zeroPoint)


def _type(rng, model, graph):
    tensor = rng.choice(graph.tensors)
    if rng.random() < 0.3:
        tensor.isVariable = not tensor.isVariable
    elif rng.random() < 0.3:
        tensor.buffer = rng.randrange(len(model.buffers))
    else:
        tensor.type = rng.choice([*DTYPES, *range(21)])


def _option(rng, model, graph):
    op = rng.choice(graph.operators)
    if op.customOptions is not None:
        op.customOptions = _changed(rng, op.customOptions, (0, 1, 2, 3, 36, 127, 255))
        return
    if op.builtinOptions is None or not vars(op.builtinOptions) or rng.random() < 0.1:
        op.builtinOptions, op.builtinOptionsType = None, 0
        return
    field, old = rng.choice(list(vars(op.builtinOptions).items()))
    if isinstance(old, bool):
        new = not old
    elif isinstance(old, float):
        new = rng.choice(REALS)
    elif not isinstance(old, int):
        new = _changed(rng, old, (0, 1, 2, 3, 255))
    elif field in ("padding", "mode") or field.endswith(("Function", "Type", "Format")):
        new = rng.randrange(8)
    else:
        new = rng.choice(INTEGERS)
    setattr(op.builtinOptions, field, new)


def _constant(rng, model, graph):
    """Axes, paddings, sizes and biases."""
    tensor = rng.choice([tensor for tensor in graph.tensors if tensor.buffer] or graph.tensors)
    buffer, dtype = model.buffers[tensor.buffer], DTYPES.get(tensor.type)
    if buffer.data is not None and dtype is not None and len(buffer.data) >= dtype.itemsize:
        buffer.data = buffer.data.copy()
        at = rng.randrange(len(buffer.data) // dtype.itemsize) * dtype.itemsize
        with np.errstate(over="ignore"):
            value = np.array([rng.choice(REALS if dtype.kind == "f" else INTEGERS)]).astype(dtype)
        buffer.data[at : at + dtype.itemsize] = value.view(np.uint8)


def _kind(rng, model, graph):
    code = rng.choice(model.operatorCodes)
    code.builtinCode = rng.randrange(162)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)


EDITS = (_index, _shape, _every_shape, _quantization, _quantization, _type, _option, _option, _constant, _kind)
