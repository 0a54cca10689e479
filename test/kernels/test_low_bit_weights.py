"""Weights of 2 and 4 bits: read, kept packed, and exact."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from support import firmware, oracle
from support.flatbuffer import pack, unpack
from support.forcing import assert_candidates_exact, kernels_in, one_of_each_kind
from support.models import Builder
from support.toolchain import generate
from tinyengine_pio.frontend import read_model
from tinyengine_pio.passes.channels import prune_channels
from tinyengine_pio.passes.rewrite import substitute

INT4, INT2, UINT4, INT8 = 17, 19, 20, 9
BITS = {INT4: 4, INT2: 2, UINT4: 4}
LAYERS = {
    "3x3": ("conv", (1, 3, 11, 8), (6, 3, 3, 8), {"channels": 6, "kernel": 3}),
    "odd": ("conv", (1, 4, 13, 3), (5, 3, 3, 3), {"channels": 5, "kernel": 3, "stride": 2, "activation": "RELU"}),
    "dilated": ("conv", (1, 4, 7, 5), (4, 2, 2, 5), {"channels": 4, "kernel": 2, "dilation": 2, "bias": False}),
    "shallow": ("conv", (1, 2, 5, 2), (3, 1, 1, 2), {"channels": 3}),
    "depthwise": ("depthwise", (1, 5, 6, 3), (1, 3, 3, 6), {"multiplier": 2}),
    "vector": ("dense", (1, 203), (11, 203), {"units": 11, "per_channel": False}),
    "vectors": ("dense", (3, 21), (4, 21), {"units": 4, "per_channel": False}),
}


def narrow_model(code, kind, shape, weight_shape, options, dtype="int8"):
    b, bits = Builder(seed=code), BITS[code]
    values = b.random.integers(-(1 << bits - 1), 1 << bits - 1, weight_shape)
    result = getattr(b, kind)(b.input(shape, dtype), weights=values, **options)
    entry = b.graph.tensors[b.graph.operators[-1].inputs[1]]
    if code == UINT4:
        values, entry.quantization.zeroPoint = values + 8, entry.quantization.zeroPoint + 8
    planes = values.reshape(-1, 1) >> np.arange(bits) & 1
    entry.type, b.model.buffers[entry.buffer].data = code, np.packbits(planes.ravel(), bitorder="little")
    return b.build(result)


def widened(data):
    """The same model with int8 weights, for the types that TFLite Micro lacks."""
    model = unpack(data)
    tensors = model.subgraphs[0].tensors
    lacking = (INT2, UINT4, INT4) if tensors[0].type != INT8 else (INT2, UINT4)
    for entry in (entry for entry in tensors if entry.type in lacking):
        bits, buffer = BITS[entry.type], model.buffers[entry.buffer]
        planes = np.unpackbits(buffer.data, bitorder="little").reshape(-1, bits)[: np.prod(entry.shape)]
        values, half = planes @ (1 << np.arange(bits)), 1 << bits - 1
        values = (values if entry.type == UINT4 else values ^ half) - half
        entry.type, buffer.data = INT8, values.astype(np.uint8)
        entry.quantization.zeroPoint = np.zeros_like(entry.quantization.zeroPoint)
    return pack(model)


@pytest.fixture(autouse=True)
def oracle_reads_every_type():
    with (
        mock.patch.object(firmware, "run_oracle", lambda model, *rest: oracle.run(widened(model), *rest)),
        mock.patch.object(firmware, "records_for", lambda model: oracle.records_for(widened(model))),
    ):
        yield


def models(codes, labels=LAYERS):
    return {f"{label} {code}": narrow_model(code, *LAYERS[label]) for code in codes for label in labels}


def packed_kinds(label, candidates):
    return one_of_each_kind(label, [c for c in candidates if "packed" in c.name and "small" not in c.name])


def test_every_dsp_tile_unpacks_exactly():
    cases = models([INT4, INT2], [label for label in LAYERS if label != "depthwise"])
    cases["int16"] = narrow_model(INT4, *LAYERS["3x3"], dtype="int16")
    runs = assert_candidates_exact(cases, "cortex-m4", packed_kinds)
    for instruction in ("ssub8", "ssub16", "lsr #6"):
        assert any(instruction in run.assembly for run in runs)


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus"])
def test_portable_kernels_read_packed_weights(cpu):
    cases = models([INT4, INT2]) | models([UINT4], ["odd"])
    report = firmware.assert_exact(cases, cpu, ["backend=reference"])
    assert kernels_in(report) >= {"conv_packed_c", "depthwise_packed_c", "dense_packed_c"}


@pytest.mark.parametrize(
    ("cpu", "options", "is_packed"),
    [
        ("cortex-m4", [], True),
        ("cortex-m4", ["optimize=speed"], False),
        ("cortex-m3", [], False),
        ("cortex-m3", ["optimize=flash"], True),
        ("cortex-m3", ["flash=14K"], True),
    ],
)
def test_the_options_decide_whether_weights_stay_packed(tmp_path, cpu, options, is_packed):
    model = narrow_model(INT4, "dense", (1, 256), (64, 256), {"units": 64, "per_channel": False})
    (layer,) = generate(tmp_path, {"net": model}, cpu, options)["models"][0]["layers"]
    assert ("packed" in layer["kernel"]) == is_packed


@pytest.mark.parametrize("code", BITS)
def test_the_reader_gives_the_values_and_their_width(tmp_path, code):
    data = narrow_model(code, *LAYERS["odd"])
    (tmp_path / "narrow").write_bytes(data)
    weights = read_model(tmp_path / "narrow").graph.ops[0].inputs[1]
    half = 1 << BITS[code] - 1
    assert (weights.bits, weights.zero_point) == (BITS[code], 0)
    assert set(weights.values.ravel()) == set(range(-half, half))


def test_weights_stay_narrow_when_channels_are_removed(tmp_path):
    b = Builder()
    values = b.random.integers(-8, 8, (8, 1, 1, 4)) * (np.arange(8) < 4).reshape(8, 1, 1, 1)
    (path := tmp_path / "model.tflite").write_bytes(
        b.build(b.conv(b.conv(b.input((1, 3, 3, 4)), 8, weights=values), 4))
    )
    graph = read_model(path).graph
    weights = graph.ops[0].inputs[1]
    pruned = prune_channels(substitute(graph, graph.ops, {weights: replace(weights, bits=4)})).ops[0].inputs[1]
    assert (pruned.shape[0], pruned.bits) == (4, 4)
