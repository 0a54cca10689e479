"""Every portable kernel gives TFLite Micro's outputs."""

from functools import cache

import numpy as np
import pytest

from cases import arithmetic, conversions, filters, movement, reductions
from support import firmware
from support.firmware import Case, assert_exact
from support.forcing import force_candidate, kernels_in
from support.models import Builder

FAMILIES = {
    "filters": (filters.conv, filters.grouped_conv, filters.depthwise, filters.dense),
    "element-wise": (arithmetic.add, arithmetic.mul, conversions.conversions),
    "reductions": (reductions.pools, reductions.mean, reductions.softmax),
    "movement": (movement.movement,),
}


@cache
def models(family):
    return {label: model for cases in FAMILIES[family] for label, model in cases().items()}


@pytest.mark.parametrize("family", FAMILIES)
def test_first_candidates(family, monkeypatch):
    force_candidate(monkeypatch, 0)
    assert_exact(models(family), "host", tolerance=0, cflags=["-O0"])


@pytest.mark.parametrize(
    ("family", "kernels"),
    [
        ("element-wise", {"add", "mul", "lookup", "quantize", "requantize", "dequantize"}),
        ("reductions", {"global_average_pool", "global_max_pool", "mean", "softmax"}),
        ("movement", {"pad"}),
    ],
)
def test_candidates_by_rows(family, kernels, monkeypatch):
    force_candidate(monkeypatch, -1)
    report = assert_exact(models(family), "host", tolerance=0, cflags=["-O0"])
    assert kernels_in(report) >= {f"{kernel}_c_rows" for kernel in kernels}


@pytest.mark.parametrize("optimization", ["-O0", "-Os"])
def test_on_a_core_without_division_or_unaligned_access(optimization):
    everything = [case for family in FAMILIES for case in models(family).items()]
    sample = dict(everything[optimization == "-Os" :: 5])
    assert_exact(sample, "cortex-m0plus", ["backend=reference"], tolerance=0, cflags=[optimization])


def assert_gives(monkeypatch, model, inputs, outputs):
    """For inputs that the reference aborts on or leaves undefined."""
    monkeypatch.setattr(firmware, "run_oracle", lambda *_: [[output] for output in outputs])
    assert_exact({"model": Case(model, records=[[values] for values in inputs])}, "host")


def test_softmax_over_thousands_of_equal_values_rounds_to_nothing(monkeypatch):
    b = Builder()
    model = b.build(b.softmax(b.input((1, 9000), scale=1.0)))
    flat = np.full((1, 9000), -128, np.int8)
    peak = flat.copy()
    peak[0, 77] = 127
    assert_gives(monkeypatch, model, [flat, peak], [flat, peak])


def test_quantize_saturates_beyond_the_range_of_integers(monkeypatch):
    b = Builder()
    model = b.build(b.quantize(b.input((4,), "float32"), scale=0.5, zero_point=9))
    values = np.float32([np.inf, 3e38, 2e9, np.nan])
    assert_gives(monkeypatch, model, [values, -values], [np.full(4, 127, np.int8), np.full(4, -128, np.int8)])
