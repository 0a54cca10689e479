"""A damaged model is refused, or gives code that stays in its arena and agrees with TFLite Micro."""

import pytest

from robustness import originals
from robustness.mutants import mutant
from robustness.running import assert_safe_and_exact
from support.toolchain import compile_model
from tinyengine_pio.errors import Refusal
from tinyengine_pio.frontend import read_model

LARGEST_ARENA_TO_RUN = 50_000
VARIETY = [
    (originals.images, "cortex-m3", ["optimize=flash", "io=int8"]),
    (originals.images, "cortex-m7", ["optimize=speed", "requantize=float"]),
    (originals.images, "cortex-m33", ["input=rows", "detection.type=fomo"]),
    (originals.images, "cortex-m85", ["backend=cmsis-nn", "detection.heads=[{output: 0, anchors: [2, 3]}]"]),
    (originals.composites, "cortex-m0", ["backend=reference"]),
    (originals.larq, "cortex-m4", ["optimize=speed"]),
    (originals.int4, "cortex-m4", ["optimize=ram"]),
]


def survivors(path, seeds, cpu, options=(), models=None):
    """Compiles each mutant, and returns the small ones that were accepted."""
    accepted = {}
    for seed in seeds:
        print("seed", seed)  # shown on failure
        data, message = mutant(seed, models), ""
        try:
            if compile_model(path, data, cpu, options).report["arena_bytes"] <= LARGEST_ARENA_TO_RUN:
                accepted[f"seed {seed}"] = data, read_model(path).graph
        except Refusal as refusal:
            message = str(refusal)
        assert "\n" not in message
    return accepted


@pytest.mark.parametrize(
    ("cpu", "seeds"),
    [("cortex-m4", range(200)), ("cortex-m0plus", range(300, 360)), ("cortex-m55", range(360, 420))],
)
def test_mutants_compile_or_are_refused(tmp_path, cpu, seeds):
    assert 0.1 < len(survivors(tmp_path / "m.tflite", seeds, cpu)) / len(seeds) < 0.9


def test_accepted_mutants_are_safe_and_exact(tmp_path):
    assert assert_safe_and_exact(survivors(tmp_path / "m.tflite", range(1000, 1100), "host")) >= 15


@pytest.mark.parametrize("case", range(len(VARIETY)))
def test_other_options_and_kinds_of_model_compile_or_are_refused(tmp_path, case):
    models, cpu, options = VARIETY[case]
    seeds = range(100 * case, 100 * case + 15)
    assert 0 < len(survivors(tmp_path / "m.tflite", seeds, cpu, options, models())) < len(seeds)


def test_accepted_mutants_are_safe_and_exact_by_rows(tmp_path):
    options = ["input=rows", "optimize=ram"]
    accepted = survivors(tmp_path / "m.tflite", range(20), "host", options, originals.images())
    assert assert_safe_and_exact(accepted, options) >= 3
