"""Layers that are chained through a rolling buffer."""

import pytest

from support.firmware import assert_exact
from support.models import Builder


def rings(plan):
    return {t.name: (b.slots, t.height) for stage in plan.stages for t, b in stage.buffers.items() if b.slots}


def into_depthwise(**window):
    b = Builder(seed=2)
    wide = b.conv(b.input((1, 29, 12, 4)), 30, name="wide")
    return b.build(b.conv(b.depthwise(wide, **window), 3))


@pytest.mark.parametrize(("window", "slots"), [({}, 3), ({"kernel": 5, "stride": 2}, 5), ({"dilation": 2}, 5)])
def test_a_row_buffer_wraps_into_a_depthwise_layer(window, slots, plans):
    assert_exact({"chain": into_depthwise(**window)}, "cortex-m4", ["ram=8K"])
    assert rings(plans[0])["wide"] == (slots, 29)


def test_a_row_buffer_wraps_between_convolutions(chain, plans):
    assert_exact({"chain": chain}, "cortex-m4", ["ram=8K"])
    assert rings(plans[0])["wide"] == (3, 23)
