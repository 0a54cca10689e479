"""`custom_ops` calls the application's functions."""

import pytest

from support.models import Builder
from support.program import run_main
from support.toolchain import compile_model, generate
from tinyengine_pio.config import load_options
from tinyengine_pio.errors import OptionError, UnsupportedError

FUNCTIONS = """
#include <tinyengine.h>

int accumulate(const uint8_t *input0, const void *input1, const int32_t *input2, int16_t *input3, float *output0,
               int8_t *output1, const uint8_t *options, size_t options_bytes, const int32_t *counts)
{
    if (input1 || counts[1] || options_bytes != 2 || input0[0] == 255) return 7;
    for (int32_t i = 0; i < counts[0]; i++) *input3 += input0[i] * *input2;
    *output0 = *input3;
    for (int32_t i = 0; i < counts[5]; i++) output1[i] = (int8_t)(options[1] + i);
    return 0;
}

int negate(const int8_t *input0, int8_t *output0, const uint8_t *options, size_t options_bytes, const int32_t *counts)
{
    for (int32_t i = 0; i < counts[1]; i++) output0[i] = (int8_t)-input0[i];
    return options || options_bytes;
}
"""
MAIN = """
for (int call = 0; call < 4; call++) {
    if (call == 2) te_m_reset();
    memset(te_m_input0(), call == 3 ? 255 : 200, TE_M_INPUT0_BYTES);
    if (te_m_invoke() == TINYENGINE_ERROR_KERNEL) puts("failed");
    else printf("%g %d %d\\n", *te_m_output0(), te_m_output1()[4], te_m_output2()[1]);
}
"""


def test_functions_are_called(tmp_path):
    b, odd_name = Builder(), "my.op */ \\"
    x, total, ramp = b.input((3,), "uint8"), b.tensor((1,), "int16"), b.tensor((5,), name="*/ #error")
    total.entry.isVariable = True
    y = b.op("CUSTOM", [x, None, b.constant([2]), total], [b.tensor((1,), "float32"), ramp], custom_code=odd_name)
    b.graph.operators[0].customOptions = [0, 40]
    negated = b.op("CUSTOM", [ramp], [b.like(ramp)], custom_code="Negate")
    restored = b.op("CUSTOM", [negated], [b.like(ramp, (2,))], custom_code="Negate")
    options = [f"custom_ops.{odd_name}=accumulate", "models.m.custom_ops.Negate=negate"]
    generate(tmp_path, {"m": b.build(y, negated, restored)}, "host", options)
    (tmp_path / "out" / "functions.c").write_text(FUNCTIONS)
    assert run_main(tmp_path, MAIN) == ["1200 -44 41", "2400 -44 41", "1200 -44 41", "failed"]


@pytest.mark.parametrize(
    ("settings", "last_type", "error", "message"),
    [
        (["custom_ops.First=f"], "int8", UnsupportedError, "custom_ops.Second="),
        (["custom_ops.secnd=f"], "int8", OptionError, "did you mean 'Second'"),
        (["custom_ops.First=f", "custom_ops.Second=f"], "int16", OptionError, r"two signatures.*\(int16\)"),
        (["custom_ops.First=f", "custom_ops.Second=g"], "float64", UnsupportedError, "is float64"),
        (["custom_ops=f"], "int8", OptionError, "custom_ops.MyOp=my_op"),
        (["custom_ops.First=f(); g"], "int8", OptionError, "C identifier"),
        *(([f"custom_ops.First={name}"], "int8", OptionError, "reserves") for name in ("new", "layer0", "te_m_reset")),
    ],
)
def test_refusals(tmp_path, settings, last_type, error, message):
    b = Builder()
    y = b.op("CUSTOM", [b.input((4,))], [b.tensor((4,))], custom_code="First")
    y = b.op("CUSTOM", [y], [b.tensor((4,), last_type)], custom_code="Second")
    with pytest.raises(error, match=message):
        compile_model(tmp_path / "m.tflite", b.build(y), "host", settings)


def test_mapping_in_a_file(tmp_path):
    (tmp_path / "c.yaml").write_text("custom_ops:\n  Signal.Window: window\n  io: f\nmodels.m.custom_ops.io: g\n")
    (model,) = load_options([tmp_path / "m.tflite"], tmp_path / "c.yaml", []).models
    assert model.custom_ops == {"Signal.Window": "window", "io": "g"}
