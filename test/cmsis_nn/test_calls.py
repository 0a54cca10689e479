"""The emitted calls meet CMSIS-NN's contract on each kind of core, and give TFLite Micro's bytes."""

import re

import pytest

from cmsis_nn import layers
from cmsis_nn.running import BACKEND, exact_on_stand_in, on_library
from support.networks import every_operator, random_graph
from support.toolchain import generate

FAILING = {
    "arm_convolve_wrapper_s8": lambda b, x: b.conv(x, 3),
    "arm_depthwise_conv_wrapper_s8": lambda b, x: b.depthwise(x),
    "arm_fully_connected_s8": lambda b, x: b.dense(x, 3, per_channel=False),
    "arm_fully_connected_per_channel_s8": lambda b, x: b.dense(x, 3),
    "arm_avgpool_s8": lambda b, x: b.average_pool(x),
    "arm_max_pool_s8": lambda b, x: b.max_pool(x),
    "arm_elementwise_add_s8": lambda b, x: b.add(x, b.input(x.shape)),
    "arm_elementwise_mul_s8": lambda b, x: b.mul(x, b.input(x.shape)),
}


@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-m55"])
def test_each_layer_is_one_exact_call(cpu):
    found = exact_on_stand_in(layers.on_the_library(), cpu)
    assert [name for name, own in found.items() if [*map(on_library, own)] != [True]] == []
    assert {own[0]["kernel"] for own in found.values()} == {*FAILING, "arm_softmax_s8"}
    assert found["dense_scales_100x_apart"][0]["kernel"] == "arm_fully_connected_per_channel_s8"


@pytest.mark.parametrize(("cpu", "seeds"), [("host", (0, 1)), ("cortex-m0plus", (2, 3, 4)), ("cortex-m55", (7, 8))])
def test_random_graphs(cpu, seeds):
    found = exact_on_stand_in({f"graph {seed}": random_graph(seed) for seed in seeds}, cpu)
    for own in found.values():
        assert any(map(on_library, own))
        assert all(on_library(layer) != bool(layer["slow_path"]) for layer in own)


def test_helium_may_be_switched_off():
    # With this many channels, the DSP kernels need more scratch than Helium's.
    wide = layers.single("wide", (1, 2, 2, 300), lambda b, x: b.depthwise(x, kernel=2))
    pool = layers.single("pool", (1, 2, 2, 9), lambda b, x: b.average_pool(x))
    models = {"all": every_operator(), "wide": wide, "pool": pool}
    found = exact_on_stand_in(models, "cortex-m55", cflags=["-mcpu=cortex-m55+nomve"])
    assert all(on_library(own[-1]) for own in found.values())


@pytest.mark.parametrize(("cpu", "size"), [("cortex-m4", 32), ("cortex-m55", 64)])
def test_a_grouped_1x1_has_the_general_kernels_scratch(tmp_path, cpu, size):
    generate(tmp_path, {"m": layers.grouped((1, 3, 3, 8), (1, 1))}, cpu, [BACKEND])
    assert re.findall(r"context = \{ARENA\(\d+\), (\d+)\}", (tmp_path / "out/te_m.c").read_text()) == [str(size)]


def test_every_failing_status_is_returned():
    models = {name: layers.single(name, (1, 4, 4, 2), layer) for name, layer in FAILING.items()}
    with pytest.raises(pytest.fail.Exception) as failure:
        exact_on_stand_in(models, "cortex-m3", cflags=["-DSTAND_IN_FAILS"])
    assert re.findall(r"(\w+), record 0: invoke returned -1", str(failure.value)) == list(FAILING)


def test_shared_weights_are_stored_once(tmp_path):
    def twice(b, x):
        return b.dense(b.dense(x, 11, weights=weights), 11, weights=weights)

    weights = [[(3 * row + 7 * column) % 50 - 25 for column in range(11)] for row in range(11)]
    generate(tmp_path, {"m": layers.single("twice", (1, 11), twice)}, "cortex-m55", [BACKEND])
    source = (tmp_path / "out/te_m.c").read_text()
    assert source.count("if (arm_fully_connected") == 2
    assert len(re.findall(r"static const int8_t \w+\[121\]", source)) == 1
