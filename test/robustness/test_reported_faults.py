"""Faults that users of similar tools have reported, where no test of a feature already covers them."""

import numpy as np
import pytest

from bench.counter import emulation
from support.counting import blocks_of_one_inference
from support.firmware import Case, assert_exact
from support.models import Builder
from support.networks import every_operator
from support.toolchain import call, gcc, generate, sources

NATIVE_MODES = (
    "optimize=speed",
    "optimize=ram",
    "optimize=flash",
    "input=rows",
    "requantize=float",
    "backend=reference",
)


def odd_network(channels=13):
    b = Builder()
    x = b.conv(b.input((1, 23, 17, 3)), channels, kernel=3, activation="RELU6")
    x = b.conv(b.depthwise(b.conv(x, 2 * channels + 1), stride=2), channels, kernel=3)
    return b.build(b.dense(b.mean(x), 5))


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus", "cortex-m4"])
def test_dense_on_rounding_ties_and_with_scales_100x_apart(cpu):
    every_value = [[np.arange(-128, 128, dtype=np.int8).reshape(256, 1)[::step]] for step in (1, -1)]
    models = {}
    for label, scales in {"half": 0.5, "eighth": 0.125, "apart": [0.5, 0.005, 0.25, 0.0025]}.items():
        b = Builder()
        x, weights = b.input((256, 1), scale=1.0, zero_point=0), [[1], [-1], [3], [-5]]
        y = b.dense(x, 4, weights=weights, weight_scales=scales, bias=[0, 1, -2, 4], scale=1.0, zero_point=0)
        models[label] = Case(b.build(y), every_value)
    assert_exact(models, cpu)


@pytest.mark.parametrize("mode", NATIVE_MODES)
def test_every_native_mode_links_with_libc_alone(tmp_path, mode):
    generate(tmp_path, {"net": odd_network() if mode == "input=rows" else every_operator()}, "cortex-m4", [mode])
    entry = "te_net_push_row" if mode == "input=rows" else "te_net_invoke"
    flags = ["-Os", "-Iout", "-nostdlib", f"-Wl,--entry={entry}"]
    call(*gcc("cortex-m4"), *flags, *sources(tmp_path), "-lc", "-lgcc", "-o", "image.elf", cwd=tmp_path)
    assert f"T {entry}" in call("arm-none-eabi-nm", tmp_path / "image.elf")


def test_13_channels_are_no_slower_without_builtins(tmp_path):
    generate(tmp_path, {"model": odd_network()}, "cortex-m4")
    plugin = emulation.build_plugin(tmp_path)

    def instructions(*flags):
        return emulation.instructions(blocks_of_one_inference(tmp_path, "cortex-m4", 23 * 17 * 3, plugin, flags))

    assert 0 < instructions("-fno-builtin") <= 1.01 * instructions()


@pytest.mark.parametrize(("option", "is_fused"), [("optimize=ram", True), ("backend=reference", False)])
def test_fused_and_unfused_are_both_exact_at_odd_sizes(option, is_fused):
    (model,) = assert_exact({"odd": odd_network()}, "cortex-m4", [option])["models"]
    assert (len({layer["stage"] for layer in model["layers"]}) < len(model["layers"])) == is_fused
