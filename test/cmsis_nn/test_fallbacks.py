"""What CMSIS-NN cannot run exactly runs on our kernels, and the report says why."""

import numpy as np

from cases import weighted
from cmsis_nn.layers import after_pad, single
from cmsis_nn.running import BACKEND, exact_on_stand_in, layers_of, on_library
from support.firmware import Case
from support.flatbuffer import schema
from support.networks import classifier
from support.toolchain import generate

IMAGE = (1, 4, 5, 4)


def offset_weights(b, x):
    weights = b.constant(b.random.integers(-100, 100, (3, 8)), "int8", 0.002, 9)
    return b.op("FULLY_CONNECTED", [x, weights, None], [b.tensor((2, 3))])


def assert_reasons(found, reasons):
    for (name, own), reason in zip(found.items(), reasons, strict=True):
        assert not any(map(on_library, own)), name
        assert all(layer["slow_path"].startswith("not on CMSIS-NN: ") for layer in own), name
        assert any(reason in layer["slow_path"] for layer in own), name


def test_fallbacks_are_exact_and_explained():
    average = single("average", IMAGE, lambda b, x: b.average_pool(x))
    (unsigned,) = weighted.edited({"average": average}, "uint8", as_uint8).values()
    # TFLite Micro itself aborts on 512 level values.
    uneven = [[values] for values in np.random.default_rng(0).integers(-128, 128, (3, 1, 512), np.int8)]
    cases = {
        "it broadcasts": single("gate", IMAGE, lambda b, x: b.mul(x, b.input((1, 1, 1, 4)))),
        "no call for MEAN": single("mean", IMAGE, lambda b, x: b.mean(x)),
        "padded only below or to the right": after_pad("conv", IMAGE, (0, 1), (0, 2), channels=3),
        "one row is padded above": after_pad("conv", (1, 1, 6, 4), (1, 0), (1, 1), channels=3, kernel=(1, 3)),
        "and 2 to the right": after_pad("depthwise", IMAGE, (1, 1), (0, 2)),
        "wholly in the padding": after_pad("depthwise", IMAGE, (4, 0), (1, 1)),
        "has 512 values": Case(single("long", (1, 512), lambda b, x: b.softmax(x, beta=3)), records=uneven),
        "have a zero point": single("offset", (2, 8), offset_weights),
        "are computed": weighted.computed_weights("int8")["int8 computed weights"],
        "is int16": weighted.grouped("int16")["int16 conv 2 groups"],
        "rounds its halves upwards": Case(unsigned, oracle="litert"),
    }
    assert_reasons(exact_on_stand_in(cases, "cortex-m4"), cases)


def as_uint8(model, layer):
    for tensor in model.subgraphs[0].tensors:
        tensor.type, tensor.quantization.zeroPoint = schema.TensorType.UINT8, tensor.quantization.zeroPoint + 128


def test_dimensions_past_16_bits(tmp_path):
    def deep(b, x):
        return b.conv(x, 1, weights=b.random.integers(-1, 2, 2**16))

    models = {
        "deep": single("deep", (1, 1, 1, 2**16), deep),
        "wide": single("wide", (1, 1, 2**15, 1), lambda b, x: b.depthwise(x, kernel=(1, 2))),
    }
    assert_reasons(layers_of(generate(tmp_path, models, "host", [BACKEND])), ["dimension of 65536", "spans 32769"])


def test_float_requantisation(tmp_path):
    model = single("conv", IMAGE, lambda b, x: b.conv(x, 3))
    report = generate(tmp_path, {"m": model}, "host", [BACKEND, "requantize=float"])
    assert_reasons(layers_of(report), ["requantises in float"])


def test_one_layer_can_join_the_library():
    (own,) = exact_on_stand_in({"m": classifier()}, "cortex-m4", ["layers.1.backend=cmsis-nn"]).values()
    assert [layer["kernel"] for layer in own if on_library(layer)] == ["arm_depthwise_conv_wrapper_s8"]


def test_one_layer_can_leave_the_library():
    (own,) = exact_on_stand_in({"m": classifier()}, "cortex-m4", [BACKEND, "layers.1.backend=native"]).values()
    assert [on_library(layer) for layer in own] == [True, False, True, True, True, True]
    assert not any(layer["slow_path"] for layer in own)
