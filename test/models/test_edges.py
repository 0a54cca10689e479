"""Conversions at a model's inputs and outputs, kept by default and dropped by `io=int8`."""

import pytest

from support.firmware import assert_exact
from support.models import Builder
from support.networks import classifier
from support.toolchain import generate


def uint8_edges():
    b = Builder(1)
    x = b.conv(b.quantize(b.input((1, 6, 6, 3), "uint8")), 8, kernel=3)
    return b.build(b.quantize(x, "uint8"))


def mixed_edges():
    b = Builder(2)
    x = b.add(b.input((1, 5, 5, 4)), b.quantize(b.input((1, 5, 5, 4), "float32")))
    return b.build(b.dequantize(x), b.depthwise(x), b.dequantize(b.conv(x, 3)))


@pytest.mark.parametrize("io", ["model", "int8"])
@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus", "cortex-m4"])
def test_exact(cpu, io):
    models = {"floats": classifier(float_edges=True), "uint8": uint8_edges(), "mixed": mixed_edges()}
    assert_exact(models | {"int8": classifier()}, cpu, [f"io={io}"], tolerance=0)


@pytest.mark.parametrize(("source", "result"), [("int32", "int16"), ("int16", "int32"), ("float32", "int16")])
def test_a_lone_conversion_is_dropped_from_its_wider_side(tmp_path, source, result):
    b = Builder()
    scales = {"int16": 0.01, "int32": 0.001, "float32": None}
    x, y = b.input((1, 6), source, scales[source], 0), b.tensor((1, 6), result, scales[result], 0)
    generate(tmp_path, {"m": b.build(b.op("QUANTIZE", [x], [y]))}, "host", ["io=int8"])
    header = (tmp_path / "out" / "te_m.h").read_text()
    assert "typedef int16_t te_m_input0_t;" in header
    assert "typedef int16_t te_m_output0_t;" in header
