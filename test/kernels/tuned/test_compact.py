"""The routines that all layers share: exact at their edges, and not offered beyond them."""

import numpy as np
import pytest

from cases.table import builder, one_layer
from support.forcing import assert_candidates_exact, one_of_each_kind

CLAMPED = {"activation": "RELU_N1_TO_1", "scale": 0.03, "zero_point": -20}
CONV = {
    "depth 1": ((1, 3, 5, 1), {"channels": 2}),
    "depth 6": ((1, 2, 7, 6), {"channels": 6, **CLAMPED}),
    "depth 12": ((1, 3, 3, 12), {"channels": 4, "per_channel": False}),
    "depth 8": ((1, 4, 6, 8), {"channels": 10}),
    "depth 264": ((1, 1, 3, 264), {"channels": 2, "source": {"zero_point": -128}}),
    "strided": ((1, 7, 9, 3), {"channels": 4, "kernel": 3, "stride": 2}),
    "dilated": ((1, 6, 5, 4), {"channels": 2, "kernel": (2, 3), "dilation": 2, **CLAMPED}),
}
DENSE = {"vector": ((1, 70), {"units": 12}), "batch": ((3, 9), {"units": 4, "bias": False})}
DEPTHWISE = {
    "3x3": ((1, 5, 6, 8), {"source": {"zero_point": -128}}),
    "strided": ((1, 6, 7, 4), {"kernel": 5, "stride": 2, "source": {"zero_point": 127}}),
    "larger than its image": ((1, 2, 3, 12), {"kernel": 7, **CLAMPED}),
    "dilated": ((1, 7, 8, 4), {"kernel": (2, 3), "dilation": 3}),
    "one tap": ((1, 2, 1, 4), {"kernel": 1, "per_channel": False}),
    "valid": ((1, 5, 5, 4), {"kernel": (3, 4), "padding": "VALID", "bias": False}),
}


def compact(label, candidates):
    return one_of_each_kind(label, [candidate for candidate in candidates if "compact" in candidate.name])


def scaled(table):
    """Each case for both routines, with scales and zero points that leave the bias as it is given."""
    models = {}
    for layer, shape, keywords in (("conv", (4, 1, 1, 4), {"channels": 4}), ("depthwise", (1, 3, 3, 4), {})):
        weights = np.resize([1, -1, 0, 1, -1], shape)
        common = {"source": {"scale": 1.0, "zero_point": 0}, "scale": 1.0, "zero_point": -7, "weights": weights}
        models |= one_layer(layer, {label: ((1, 3, 5, 4), common | keywords | rest) for label, rest in table.items()})
    return models


@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-m7"])
def test_shapes(cpu):
    models = one_layer("conv", CONV) | one_layer("dense", DENSE) | one_layer("depthwise", DEPTHWISE)
    runs = assert_candidates_exact(models, cpu, compact)
    assert {run.kind for run in runs} == {"dsp_compact/whole", "dsp_compact/rows", "depthwise_dsp_compact/rows"}


def test_layers_of_other_shapes_and_zero_points_share_a_routine():
    full = {"activation": "RELU", "zero_point": -128}
    convolutions = {"a": ((1, 2, 4, 8), {"channels": 2}), "b": ((1, 3, 6, 40), {"channels": 6, **full})}
    filters = {"a": ((1, 4, 4, 4), {}), "b": ((1, 6, 7, 8), {"kernel": 5, "stride": 2, **full})}
    runs = assert_candidates_exact(
        one_layer("conv", convolutions) | one_layer("depthwise", filters), "cortex-m4", compact
    )
    assert len({run.candidate.routines[-1] for run in runs}) == 2


def test_scales_and_biases_at_their_limits():
    table = {
        "least shift": {"weight_scales": [0.25, 0.499, 0.375, 0.125], "bias": -3},
        "tiny multipliers": {"weight_scales": [0.3, 1e-7, 4e-10, 1e-12], "bias": [0, 5e6, -5e6, 9]},
        "largest biases": {"weight_scales": 1.1e-5, "bias": [2**23 - 1, -(2**23), 45454, -45454]},
        "lowest weights": {"weights": -128, "weight_scales": 2e-3},
    }
    runs = assert_candidates_exact(scaled(table), "cortex-m4", compact)
    assert len({run.label for run in runs}) == 2 * len(table)


def test_other_layers_are_left_to_other_routines():
    models = scaled(
        {
            "no shift": {"weight_scales": 0.5, "bias": False},
            "bias too high": {"weight_scales": 1.1e-5, "bias": [2**23, 0, 45454, -45454]},
            "bias too low": {"weight_scales": 1.1e-5, "bias": [-(2**23) - 1, 0, 45454, -45454]},
        }
    )
    models |= one_layer("conv", {"odd channels": ((1, 2, 2, 4), {"channels": 3})})
    models |= one_layer("depthwise", {"six": ((1, 3, 3, 6), {}), "doubled": ((1, 3, 3, 4), {"multiplier": 2})})
    b = builder("only padding")
    padded = b.pad(b.input((1, 3, 3, 4)), [(0, 0), (0, 0), (3, 0), (0, 0)])
    models["only padding"] = b.build(b.depthwise(padded, padding="VALID"))

    def first(label, candidates):
        assert not compact(label, candidates), label
        return candidates[:1]

    assert_candidates_exact(models, "cortex-m4", first)
