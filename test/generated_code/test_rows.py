"""The interface of `input=rows`."""

import pytest

from support.firmware import assert_exact
from support.models import Builder
from support.networks import classifier
from support.program import run_main
from support.toolchain import generate


def one_layer(shape, **window):
    b = Builder(0)
    return b.build(b.conv(b.input(shape), 4, **window))


def padded_at_the_top():
    b = Builder(0)
    x = b.pad(b.input((1, 6, 5, 3)), [(0, 0), (4, 1), (0, 0), (0, 1)])
    return b.build(b.conv(x, 4, kernel=3))


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus", "cortex-m4"])
def test_pushed_rows_give_exact_outputs(cpu):
    models = {
        "classifier": classifier(),
        "float rows": classifier(float_edges=True),
        "last rows unread": one_layer((1, 9, 16, 3), kernel=2, stride=4, padding="VALID"),
        "window taller than the image": one_layer((1, 2, 7, 1), kernel=5),
        "ticks before the first row": padded_at_the_top(),
    }
    assert_exact(models, cpu, ["input=rows"])


def test_rows_left_counts_down_and_a_reset_abandons_the_frame(tmp_path):
    generate(tmp_path, {"m": one_layer((1, 3, 4, 1), kernel=3)}, "host", ["input=rows"])
    body = """
        static const te_m_input0_t row[TE_M_ROW_BYTES] = {0};
        printf("%d", te_m_rows_left());
        for (int i = 0; i < TE_M_INPUT_ROWS + 1; i++) {
            te_m_push_row(row);
            printf(" %d", te_m_rows_left());
        }
        te_m_reset();
        printf(" %d", te_m_rows_left());
    """
    assert run_main(tmp_path, body, cplusplus=True) == ["3 2 1 0 2 3"]


def test_a_failed_push_abandons_the_frame(tmp_path):
    b = Builder(0)
    x = b.conv(b.input((1, 2, 4, 1)), 4)
    model = b.build(b.op("CUSTOM", [x], [b.like(x)], custom_code="Fail"))
    generate(tmp_path, {"m": model}, "host", ["input=rows", "custom_ops.Fail=fail"])
    (tmp_path / "out" / "fail.c").write_text("int fail(void) { return 1; }\n")
    body = """
        for (int i = 0; i < 3; i++) {
            int status = te_m_push_row("abcd");
            printf("%d %d\\n", status, te_m_rows_left());
        }
    """
    assert run_main(tmp_path, body) == ["0 1", "-1 2", "0 1"]


def test_nothing_offers_a_whole_input(tmp_path):
    generate(tmp_path, {"m": classifier()}, "host", ["input=rows"])
    header = (tmp_path / "out" / "te_m.h").read_text()
    assert [name for name in ("te_m_invoke(", "te_m_input(", "te_m_input0(") if name in header] == []


def test_the_report_prices_the_pushes(tmp_path):
    (model,) = generate(tmp_path, {"m": classifier()}, "cortex-m4", ["input=rows"])["models"]
    slowest, last = model["slowest_push_cycles"], model["last_push_cycles"]
    assert 0 < slowest + last < model["cycles"] <= 11 * slowest + last
