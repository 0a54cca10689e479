"""MNN's attribute, and its recipe for scales."""

import json
import struct

import numpy as np
import pytest

from support.models import Builder
from tinyengine_pio.calibration.attribute import attribute_text, read_attribute
from tinyengine_pio.calibration.scales import Observer
from tinyengine_pio.errors import OptionError
from tinyengine_pio.frontend import read_model


def bits(value):
    return struct.unpack("<i", struct.pack("<f", value))[0]


def unit(y=0, x=0, kernel=3, tile=2, scale=0.5, zero_point=-3, channels=2):
    weight_scales = [bits(1 + i) for i in range(16 * channels)]
    body = [y, x, kernel, kernel, tile, tile, *[bits(scale)] * 16, *[zero_point] * 16, *weight_scales]
    return [len(body), *body]


WORDS = [0, 2, *unit(), *unit(x=3)]


@pytest.fixture
def layer(tmp_path):
    b = Builder()
    x = b.input((1, 4, 4, 1), scale=0.5, zero_point=0)
    (tmp_path / "m.tflite").write_bytes(b.build(b.conv(x, 2, (3, 5), weights=8, weight_scales=[0.25, 0.5])))
    return read_model(tmp_path / "m.tflite").graph.ops[0]


@pytest.mark.parametrize("name", ["a.json", "a.txt", "a.npy"])
def test_the_layout_is_mnns(layer, tmp_path, name):
    (tmp_path / "a.json").write_text(json.dumps(WORDS, indent=1))
    np.savetxt(tmp_path / "a.txt", WORDS, "%d")
    np.save(tmp_path / "a.npy", WORDS)
    units = read_attribute(tmp_path / name, layer)
    assert [(each.ky_start, each.kx_start, each.unit_y) for each in units] == [(0, 0, 2), (0, 3, 2)]
    assert (units[1].input_scales[15], units[1].input_zero_points[0]) == (0.5, -3)
    assert units[1].weight_scales[:2].tolist() == [[1, 2], [3, 4]]
    assert json.loads(attribute_text(units)) == WORDS


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "ends before"),
        ([1, *WORDS[1:]], "version is 1"),
        (WORDS[:-1], "unit 1 of 2 is cut short"),
        ([0, 2**31 - 1, *WORDS[2:]], "unit 2 of .* is cut short"),
        ([0, 1, -1, *WORDS[3:]], "cut short"),
        ([*WORDS, 0], "1 words follow"),
        ([0, 1, *unit(channels=3)], "2 output channels need 70"),
        ([0, 1, *unit(kernel=2, tile=3)], "needs 3x3 taps"),
        ([0, 0], r"no unit has tap \(0, 0\)"),
        ([0, 1, *unit()], r"no unit has tap \(0, 3\)"),
        ([0, 2, *unit(), *unit(x=2)], r"overlap at tap \(0, 2\)"),
        ([0, 1, *unit(y=-1)], "outside the 3x5 kernel"),
        *(([0, 1, *unit(scale=scale)], "not positive") for scale in (0, -1, np.nan, np.inf)),
        ([0, 1, *unit(zero_point=128)], "beyond int8"),
        ([0, 2**31], "does not fit int32"),
        ([0, 1.5], "holds '1.5'"),
    ],
)
def test_a_wrong_attribute_is_refused(layer, tmp_path, words, message):
    (tmp_path / "a.json").write_text(json.dumps(words))
    with pytest.raises(OptionError, match=message):
        read_attribute(tmp_path / "a.json", layer)


def test_scales_follow_the_recipe(layer):
    observer = Observer(layer, 2)
    for level in (100, -27):
        observer.observe(np.full((1, 4, 4, 1), level, np.int8))
    first, _ = observer.units()
    # Position 5 sums the middle four pixels of a tile, and a quarter of all nine taps.
    assert first.input_scales[5] == pytest.approx(4 * 0.5 * (100 + 27) / 254)
    assert first.input_zero_points[5] == 4 * 0.5 * 27 - 127
    assert first.weight_scales[5] == pytest.approx(np.array([0.25, 0.5]) * 8 * 9 / 4 / 127)


def test_blank_data_gives_usable_scales(layer, tmp_path):
    observer = Observer(layer, 4)
    observer.observe(np.zeros((1, 4, 4, 1), np.int8))
    (tmp_path / "a.json").write_text(attribute_text(list(observer.units())))
    assert [each.input_scales.min() for each in read_attribute(tmp_path / "a.json", layer)] == [0.5, 0.5]
