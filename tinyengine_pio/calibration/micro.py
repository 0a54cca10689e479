"""Asks the optional package tflite-micro what a compiled model must give."""

import importlib.util
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tinyengine_pio.calibration.real_values import converted
from tinyengine_pio.calibration.records import Record
from tinyengine_pio.ir.graph import Graph, Op, Tensor

# It runs in a process of its own, because some valid models crash the interpreter.
_SCRIPT = """
import pickle, sys
from tflite_micro.python.tflite_micro import runtime
path, records, outputs = pickle.load(sys.stdin.buffer)
results = []
for record in records:
    interpreter = runtime.Interpreter.from_file(path, arena_size=64 << 20)
    for position, array in enumerate(record):
        interpreter.set_input(array, position)
    interpreter.invoke()
    results.append([interpreter.get_output(position).copy() for position in range(outputs)])
pickle.dump(results, sys.stdout.buffer)
"""
_EXACT_IN_FLOAT = ("QUANTIZE", "DEQUANTIZE", "RESHAPE")
_COARSE_SCALE = 8  # from here on its LOGISTIC and TANH take an input of 0 for minus infinity


class NoAnswer(Exception):
    """The message completes "tflite-micro ..."."""


def run_micro(path: Path, original: Graph, compiled: Graph, records: Sequence[Record]) -> list[Record]:
    """The outputs of `compiled` for each record, each from power-up. `original` is the graph in the file."""
    _check_agrees(original, compiled)
    if not importlib.util.find_spec("tflite_micro"):
        raise NoAnswer("is not installed (pip install tflite-micro)")
    given = [_converted(record, compiled.inputs, original.inputs) for record in records]
    request = pickle.dumps((str(path), given, len(original.outputs)))
    process = subprocess.run([sys.executable, "-c", _SCRIPT], input=request, capture_output=True, check=False)
    if process.returncode:
        raise NoAnswer("cannot run this model")
    return [_converted(record, original.outputs, compiled.outputs) for record in pickle.loads(process.stdout)]


def _converted(record: Record, sources: Sequence[Tensor], results: Sequence[Tensor]) -> Record:
    return tuple(converted(*each) for each in zip(record, sources, results, strict=True))


def _check_agrees(original: Graph, compiled: Graph) -> None:
    theirs, ours = (*original.inputs, *original.outputs), (*compiled.inputs, *compiled.outputs)
    if len(theirs) != len(ours) or not all(map(_holds_the_same, theirs, ours)):
        raise NoAnswer("has other inputs or outputs than the options give")
    if wrong := next(filter(is_wrong_in_micro, original.ops), None):
        raise NoAnswer(f"computes {wrong} wrongly")
    rounds = any(op.output.dtype.kind == "f" and op.kind not in _EXACT_IN_FLOAT for op in compiled.ops)
    if rounds and any(tensor.dtype.kind != "f" for tensor in compiled.outputs):
        raise NoAnswer("may round this model's floats to other integers")


def _holds_the_same(theirs: Tensor, ours: Tensor) -> bool:
    if theirs.dtype == ours.dtype or theirs.dtype.kind == "f":
        return True
    if not (theirs.quantization and ours.quantization):
        return False
    return (theirs.dtype.name, theirs.scale, theirs.zero_point) == ("uint8", ours.scale, ours.zero_point + 128)


def is_wrong_in_micro(op: Op) -> bool:
    """Whether it gives a wrong result in place of an error. An operator that nothing reads may be malformed."""
    if not op.inputs or not op.outputs:
        return False
    source, result, bias = op.inputs[0], op.output, op.inputs[-1]
    scales = source.quantization.scales if source.quantization else ()
    match op.kind:
        case "RELU6":
            return source.dtype.kind != "f" and source.quantization != result.quantization
        case "LOGISTIC" | "TANH":
            return source.dtype == np.int8 and any(scale >= _COARSE_SCALE for scale in scales)
        case "SPACE_TO_BATCH_ND":  # it pads with 0
            return result.zero_point != 0 and result.size != source.size
        case "ADD":
            return result.dtype == np.int32 and op.activation != "NONE"
        case "DEQUANTIZE":  # it uses the first scale for every channel
            return len(scales) > 1
        case "TRANSPOSE_CONV" | "DEPTHWISE_CONV_2D" if result.dtype == np.int16:  # it reads any bias as int64
            return bias.dtype == np.int32
    # It reads the bytes of a dynamic-range layer's weights as floats.
    return source.dtype.kind == "f" and any(tensor.dtype == np.int8 for tensor in op.inputs)
