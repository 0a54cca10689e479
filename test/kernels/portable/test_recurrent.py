"""LSTM and SVDF give the reference's outputs from one inference to the next, and again after a reset."""

import numpy as np
import pytest

from cases import recurrent
from support import firmware
from support.firmware import assert_exact
from support.flatbuffer import pack, schema, unpack
from support.models import Builder
from support.oracle import run
from support.toolchain import compile_model
from tinyengine_pio.errors import Refusal


def every_model():
    lstms = recurrent.lstms("int8") | recurrent.lstms("int16") | recurrent.lstms("float32")
    return lstms | recurrent.svdfs("int8") | recurrent.svdfs("int8", "int8") | recurrent.svdfs("float32")


def test_on_the_host():
    assert_exact(every_model() | recurrent.near_ties(), "host", cflags=["-O0"])


def test_on_a_core_without_division_or_unaligned_access():
    assert_exact({label: model for label, model in every_model().items() if "batches" in label}, "cortex-m0plus")


def test_dynamic_range_is_near_litert():
    assert_exact(recurrent.dynamic_range(), "host", oracle="litert", tolerance=0.02, cflags=["-O0"])


def with_float_weights(data):
    model = unpack(data)
    for tensor in model.subgraphs[0].tensors:
        if tensor.type == schema.TensorType.INT8:
            buffer = model.buffers[tensor.buffer]
            values = buffer.data.view(np.int8).reshape(tensor.shape) * tensor.quantization.scale[:, None]
            buffer.data, tensor.type, tensor.quantization = (
                values.ravel().view(np.uint8),
                schema.TensorType.FLOAT32,
                None,
            )
    return pack(model)


def test_dynamic_range_is_the_float_model_of_its_weights(monkeypatch):
    monkeypatch.setattr(firmware, "run_oracle", lambda data, records, _: run(with_float_weights(data), records))
    b = Builder()
    by_row = b.build(recurrent.lstm(b, "hybrid", by_row=True))
    assert_exact(recurrent.dynamic_range() | {"a scale a row": by_row}, "cortex-m4")


@pytest.mark.parametrize(
    ("layer", "kind", "position", "field", "value", "message"),
    [
        ("lstm", "int8", 1, "operand", -1, "CIFG"),
        ("lstm", "int8", 9, "operand", 12, "peephole"),
        ("lstm", "float32", 16, "operand", 4, "projection"),
        ("lstm", "float32", 21, "operand", 12, "layer normalisation"),
        ("lstm", "int8", 13, "operand", -1, "input 13 is absent"),
        ("lstm", "int8", 5, "operand", 3, r"shape \(9, 11\), not \(9, 9\)"),
        ("lstm", "int8", 19, "operand", 1, "not a variable of its own"),
        ("lstm", "int8", 18, "operand", 3, "not a variable of its own"),
        ("lstm", "int8", 0, "shape", [1, 4, 11], "same batch and steps"),
        ("lstm", "int8", 19, "shape", [1, 8], r"not \(1, 9\)"),
        ("lstm", "int8", 19, "type", schema.TensorType.INT8, "int16 cell"),
        ("lstm", "int8", 19, "scale", [0.0003], "power of two"),
        ("lstm", "int8", 2, "zeroPoint", [1], "zero point 1"),
        ("lstm", "int8", 2, "scale", [0.1] * 9, "9 scales"),
        ("lstm", "int8", 2, "scale", [1e9], "less than 2"),
        ("lstm", "int16", 2, "scale", [1e4], "at most 127"),
        ("lstm", "int16", 0, "zeroPoint", [5], "zero point 5"),
        ("lstm", "hybrid", 2, "zeroPoint", [1], "quantised otherwise"),
        ("lstm", "float32", None, "fusedActivationFunction", 1, "RELU"),
        ("svdf", "int8", None, "rank", 0, "has shape"),
        ("svdf", "int8", 4, "type", schema.TensorType.INT8, "both int16 or both int8"),
        ("svdf", "int8", 4, "shape", [1, 23], r"not \(1, 24\)"),
        ("svdf", "int8", 4, "scale", [1e-20], "less than 2"),
        ("svdf", "int8", 2, "operand", -1, "input 2 is absent"),
        ("svdf", "float32", None, "fusedActivationFunction", 4, "TANH"),
    ],
)
def test_refusals(tmp_path, layer, kind, position, field, value, message):
    b = Builder()
    y = getattr(recurrent, layer)(b, kind)
    (operator,) = b.graph.operators
    if field == "operand":
        operator.inputs[position] = value
    elif position is None:
        setattr(operator.builtinOptions, field, value)
    else:
        tensor = b.graph.tensors[operator.inputs[position]]
        setattr(tensor if hasattr(tensor, field) else tensor.quantization, field, value)
    with pytest.raises(Refusal, match=message):
        compile_model(tmp_path / "m.tflite", b.build(y), "host")
