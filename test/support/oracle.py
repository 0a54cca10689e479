"""What a model should give: reference interpreters, and inputs to ask them about.

A record is one array for each of a model's inputs, or for each of its outputs.

    records = records_for(data)
    expected = run(data, records)              # TensorFlow Lite Micro
    expected = run(data, records, "litert")    # LiteRT's reference kernels
"""

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro.python.tflite_micro import runtime

from support.flatbuffer import DTYPES, operators, pack, unpack

ARENA_BYTES = 32 << 20


def run(data, records, oracle="tflite-micro"):
    """The output records, when a fresh interpreter is given the input records in order."""
    return list({"tflite-micro": _run_tflite_micro, "litert": _run_litert}[oracle](data, records))


def records_for(data, seed=0):
    """Noise, a smooth wave, both extremes, faint noise, and more noise, over each input's whole range."""
    model, random = unpack(data), np.random.default_rng(seed)
    return list(zip(*(_patterns(model, index, random) for index in model.subgraphs[0].inputs), strict=True))


def _patterns(model, index, random):
    tensor = model.subgraphs[0].tensors[index]
    dtype, shape = DTYPES[tensor.type], () if tensor.shape is None else tuple(tensor.shape)
    count = int(np.prod(shape))
    wave = 0.5 + 0.4 * np.sin(np.arange(count) / 37 + random.uniform(0, 2 * np.pi))
    faint = random.uniform(0.44, 0.56, count)
    fractions = [random.random(count), wave, np.zeros(count), np.ones(count), faint, random.random(count)]
    low, high = _value_range(model, index, dtype)
    values = [low + fraction * (high - low) for fraction in fractions]
    return [(v if dtype.kind == "f" else np.rint(v)).astype(dtype).reshape(shape) for v in values]


def _value_range(model, index, dtype):
    if dtype.kind == "b":
        return 0, 1
    if dtype.kind != "f":
        return (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.itemsize <= 2 else (0, 1000)
    for op in operators(model, "QUANTIZE"):
        if op.inputs[0] == index:
            result = model.subgraphs[0].tensors[op.outputs[0]]
            limits, quantization = np.iinfo(DTYPES[result.type]), result.quantization
            beyond_the_ends = np.array([limits.min - 2, limits.max + 2])
            return (beyond_the_ends - quantization.zeroPoint[0]) * quantization.scale[0]
    return -1, 1


def _run_tflite_micro(data, records):
    model = unpack(data)
    for op in operators(model, "DEPTHWISE_CONV_2D"):
        if op.inputs[-1] == -1:  # this way of leaving out the bias crashes the interpreter
            op.inputs = op.inputs[:-1]
            data = pack(model)
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=ARENA_BYTES)
    outputs = len(model.subgraphs[0].outputs)
    for record in records:
        for position, array in enumerate(record):
            interpreter.set_input(array, position)
        interpreter.invoke()
        yield [interpreter.get_output(position).copy() for position in range(outputs)]


def _run_litert(data, records):
    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    for record in records:
        for detail, array in zip(interpreter.get_input_details(), record, strict=True):
            interpreter.set_tensor(detail["index"], array)
        interpreter.invoke()
        yield [interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()]
