"""The option `layers`."""

import pytest

from support.firmware import assert_exact
from support.models import Builder
from support.toolchain import generate


@pytest.fixture
def model():
    b = Builder(4)
    x = b.conv(b.pad(b.input((1, 6, 6, 4)), [(0, 0), (1, 1), (1, 1), (0, 0)]), 8, 3, padding="VALID", name="stem/a.b")
    return {"net": b.build(b.conv(b.depthwise(x), 4))}


def test_a_layer_is_named_by_index_or_output(model):
    options = ["layers.stem/a.b.kernel=dsp_2x2", "layers.2.backend=reference", "layers.3.kernel=compact"]
    stem, depthwise, last = (
        layer["kernel"] for layer in assert_exact(model, "cortex-m4", options)["models"][0]["layers"]
    )
    assert (stem[:7], depthwise, last[:11]) == ("dsp_2x2", "depthwise_c", "dsp_compact")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["layers.9.kernel=dsp"], "no operator has the index or output name '9'; there are 4"),
        (["layers.stem/a.c.kernel=dsp"], "stem/a.b"),
        (["layers.2.kernel=helium"], "no kernel 'helium' can run operator 2.*these can: depthwise_c, depthwise_dsp"),
        (["layers.0.kernel=pad"], "operator 0 .* is folded"),
        (["layers.1.kernel=dsp", "layers.stem/a.b.backend=native"], "both name operator 1"),
    ],
)
def test_refusals(tmp_path, model, options, cause):
    with pytest.raises(pytest.fail.Exception, match=cause):
        generate(tmp_path, model, "cortex-m4", options)


@pytest.mark.parametrize(("words", "inflated"), [("dsp", False), ("winograd", True)])
def test_weights_grow_only_if_the_words_leave_no_other_choice(tmp_path, words, inflated):
    b = Builder()
    model = {"net": b.build(b.conv(b.input((1, 8, 8, 32)), 32, kernel=3))}
    report = generate(tmp_path, model, "cortex-m4", [f"layers.0.kernel={words}"])
    assert (report["flash_bytes"] > 2 * 32 * 32 * 9) == inflated
