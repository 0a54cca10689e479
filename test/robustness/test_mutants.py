"""A damaged model is refused in a line, or gives code that stays in its arena and agrees with TFLite Micro."""

import pytest

from robustness.mutants import compile_model, mutant
from robustness.running import assert_safe_and_exact
from tinyengine_pio.errors import Refusal
from tinyengine_pio.frontend import read_model

LARGEST_ARENA_TO_RUN = 50_000


def survivors(path, seeds, cpu):
    """Compiles each mutant, and returns the small ones that were accepted."""
    accepted = {}
    for seed in seeds:
        print("seed", seed)  # shown on failure
        data, message = mutant(seed), ""
        try:
            if compile_model(path, data, cpu).report["arena_bytes"] <= LARGEST_ARENA_TO_RUN:
                accepted[f"seed {seed}"] = data, read_model(path).graph
        except Refusal as refusal:
            message = str(refusal)
        assert "\n" not in message or "of the model's operators cannot be compiled:\n" in message
    return accepted


@pytest.mark.parametrize(
    ("cpu", "seeds"),
    [("cortex-m4", range(200)), ("cortex-m0plus", range(300, 360)), ("cortex-m55", range(360, 420))],
)
def test_mutants_compile_or_are_refused(tmp_path, cpu, seeds):
    assert 0.1 < len(survivors(tmp_path / "m.tflite", seeds, cpu)) / len(seeds) < 0.9


def test_accepted_mutants_are_safe_and_exact(tmp_path):
    assert assert_safe_and_exact(survivors(tmp_path / "m.tflite", range(1000, 1100), "host")) >= 15
