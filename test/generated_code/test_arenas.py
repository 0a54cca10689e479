"""Arenas that models share, or that the application defines."""

import pytest

from cases.recurrent import svdf
from support.firmware import assert_exact
from support.models import Builder
from support.networks import classifier, every_operator
from support.oracle import records_for, run
from support.program import c_values, evaluate, run_main
from support.toolchain import attempt, generate


@pytest.mark.parametrize("cpu", ["host", "cortex-m7"])
def test_a_shared_arena_is_as_large_as_its_largest_model(cpu):
    models = {"a": classifier(), "b": every_operator(), "own": classifier(1)}
    report = assert_exact(models, cpu, ["arena=shared", "models.own.arena=static"])
    a, b, own = (model["arena_bytes"] for model in report["models"])
    assert a != b
    assert report["arena_bytes"] == max(a, b) + own


def test_a_then_b_then_a_in_one_buffer_keeps_the_state(tmp_path):
    b = Builder()
    stateful = b.build(svdf(b, "int8"))
    models = {"a": stateful, "b": classifier()}
    report = generate(tmp_path, models, "host", ["arena=shared"])
    records = {"a": records_for(stateful)[:2], "b": records_for(models["b"])[:1]}
    outputs = {name: run(models[name], records[name]) for name in models}
    turns = [("a", 0), ("b", 0), ("a", 1)]
    body = "".join(
        f"""{{
            static const int8_t in[] = {c_values(records[name][i][0])}, out[] = {c_values(outputs[name][i][0])};
            memcpy(te_{name}_input0(), in, sizeof in);
            puts(te_{name}_invoke() || memcmp(te_{name}_output0(), out, sizeof out) ? "wrong" : "exact");
        }}"""
        for name, i in turns
    )
    assert run_main(tmp_path, body, cplusplus=True) == ["exact"] * 3
    assert evaluate(tmp_path, "sizeof te_a_arena") == [report["arena_bytes"]]


def test_the_application_defines_an_extern_arena(tmp_path):
    generate(tmp_path, {"m": classifier()}, "host", ["arena=extern"])
    definition = "#include <tinyengine.h>\nuint8_t te_m_arena[TE_M_ARENA_BYTES{}];\n"
    (tmp_path / "small.c").write_text(definition.format(" - 1"))
    assert "conflicting types" in attempt("gcc", "-Iout", "-c", "small.c", cwd=tmp_path).stderr
    (tmp_path / "out" / "arena.c").write_text(definition.format(""))
    assert evaluate(tmp_path, "te_m_invoke()", "__alignof__(te_m_arena) >= TE_M_ARENA_ALIGNMENT") == [0, 1]
