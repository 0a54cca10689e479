"""An error of one step in requantising would grow with depth."""

import numpy as np
import pytest

from support import oracle
from support.firmware import assert_exact
from support.models import Builder

DEPTH = 20


def stack(show_every_layer):
    b = Builder(seed=20)
    layers = [b.input((1, 9, 7, 3))]
    for depth in range(DEPTH):
        channels, activation = (8, 12, 5, 16)[depth % 4], ("RELU", "NONE", "RELU6")[depth % 3]
        layers.append(b.conv(layers[-1], channels, kernel=1 if depth % 5 == 4 else 3, activation=activation))
    return b.build(*layers[1 if show_every_layer else -1 :])


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus", "cortex-m4"])
def test_every_layer_is_exact(cpu):
    assert_exact({"every layer": stack(True), "last layer": stack(False)}, cpu)


def test_the_input_still_matters_at_every_depth():
    """Otherwise the comparison would pass on saturated or constant values."""
    model = stack(True)
    first, *_, last = oracle.run(model, oracle.records_for(model))
    assert len(first) == DEPTH
    for one, other in zip(first, last, strict=True):
        assert np.mean(one != other) > 0.4
        assert np.mean(one == 127) < 0.1
