"""Ordinary int8 layers with few levels run bit-serially, and equal TensorFlow Lite Micro."""

import pytest

from support.firmware import assert_exact
from support.models import Builder
from support.toolchain import generate

FORCED = ["layers.subject.kernel=bitserial"]
SIGNS, TWO_BITS, FOUR_BITS = (-127, 127), range(-2, 2), range(-8, 8)


def clamped(b, shape, bits):
    """RELU6 leaves 2**bits values, from the zero point up."""
    x = b.input((*shape[:3], 3), scale=0.03, zero_point=0)
    centred = {"weight_scales": 0.015, "bias": round(3 / (0.03 * 0.015))}
    return b.conv(x, shape[3], activation="RELU6", scale=6 / (2**bits - 1), zero_point=-7, **centred)


def spread(b, shape, bits):
    """A table sets the values 6 apart."""
    x = clamped(b, shape, bits)
    return b.quantize(x, scale=x.scale / 6, zero_point=20)


def pooled_and_padded(b, shape, bits):
    x = b.max_pool(clamped(b, shape, bits), 2, 1)
    return b.pad(b.average_pool(x, (1, 2), 1), [(0, 0), (2, 1), (0, 3), (0, 0)])


def above_zero(b, shape, bits):
    """The values start one above the zero point, which only padding brings in."""
    x = clamped(b, shape, bits)
    y = b.op("MAXIMUM", [x, b.constant([-6], "int8", x.scale, -7)], [b.like(x)])
    y.samples = x.samples.clip(x.scale)
    return y


def unconfined(b, shape, bits):
    return b.input(shape)


def layer(shape, bits, levels, outputs=5, source=clamped, kernel=3, **options):
    """A convolution, or with no kernel a dense layer."""
    b = Builder(shape[3] + bits)
    x = source(b, shape, bits)
    if kernel:
        weights = b.random.choice(levels, (outputs, kernel, kernel, shape[3]))
        return b.build(b.conv(x, outputs, kernel, weights=weights, name="subject", **options))
    x = b.reshape(x, (shape[1], shape[2] * shape[3]))
    return b.build(b.dense(x, outputs, weights=b.random.choice(levels, (outputs, x.shape[1])), name="subject"))


def kernels(report):
    return [layer["kernel"] for model in report["models"] for layer in model["layers"]]


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus", "cortex-m3", "cortex-m4"])
def test_forced_layers_are_exact(cpu):
    models = {
        "w1a1": layer((1, 5, 6, 32), 1, (0, 1)),
        "w1a2 stride": layer((1, 7, 6, 70), 2, SIGNS, stride=(1, 2), activation="RELU"),
        "w2a2 dilated": layer((2, 5, 7, 13), 2, TWO_BITS, dilation=2, per_channel=False),
        "w2a3 table": layer((1, 4, 5, 18), 3, (-1, 0, 1), source=spread),
        "w3a2 padded": layer((1, 5, 5, 7), 2, range(-9, 15, 3), source=pooled_and_padded, padding="VALID", stride=2),
        "w1a2 above zero": layer((1, 4, 4, 9), 2, (-1, 1), source=above_zero, bias=False),
        "w4a4": layer((1, 3, 4, 33), 4, FOUR_BITS, kernel=2),
        "w4a1 pointwise": layer((1, 3, 4, 1), 1, FOUR_BITS, kernel=1),
        "w1a4 dense": layer((1, 3, 7, 31), 4, (-128, 127), kernel=None),
        "w2a1 dense": layer((1, 1, 25, 37), 1, TWO_BITS, kernel=None),
    }
    used = kernels(assert_exact(models, cpu, FORCED))
    assert sum("bitserial" in name for name in used) == len(models)
    assert any("bitserial" in name and "thumb2" in name for name in used) == (cpu in ("cortex-m3", "cortex-m4"))


def test_the_planner_picks_it_only_where_it_pays(tmp_path):
    models = {"low": layer((1, 8, 8, 64), 2, SIGNS, 64), "high": layer((1, 8, 8, 64), 4, FOUR_BITS, 64)}
    used = kernels(generate(tmp_path, models, "cortex-m4"))
    assert [name for name in used if "bitserial" in name] == ["conv_bitserial_w1a2_thumb2"]


@pytest.mark.parametrize(
    "options",
    [
        {"bits": 5, "levels": SIGNS},
        {"bits": 2, "levels": (-8, 0, 9)},
        {"bits": 2, "levels": SIGNS, "source": unconfined},
    ],
)
def test_many_levels_are_not_taken(options, tmp_path):
    with pytest.raises(pytest.fail.Exception, match="no kernel 'bitserial'"):
        generate(tmp_path, {"m": layer((1, 4, 4, 8), **options)}, "cortex-m4", FORCED)
