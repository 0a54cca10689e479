"""The functions and macros that applications use."""

import hashlib

import numpy as np
import pytest

from support import oracle
from support.models import Builder
from support.program import c_values, evaluate, run_main
from support.toolchain import generate
from tinyengine_pio.bundle import VERSION

C_TYPES = {"input0": "int8_t", "input1": "float", "output0": "float", "output1": "int8_t", "output2": "uint8_t"}


@pytest.fixture(scope="module")
def model():
    b = Builder()
    audio = b.input((1, 3, 5, 1), scale=0.25, zero_point=-3, name="audio")
    gain = b.input((1, 7), "float32", name="serving_default_gain:0")
    scores = b.dense(audio, 3, scale=0.123456789, zero_point=5, name="scores")
    level = b.dequantize(b.quantize(gain), name="level")
    return b.build(level, scores, b.quantize(scores, "uint8", scale=0.5, zero_point=128, name="bytes"))


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    generate(folder, {"kws": model}, "host")
    return folder


def assert_values(folder, expected):
    assert dict(zip(expected, evaluate(folder, *expected), strict=True)) == expected


def test_macros_describe_each_tensor(folder):
    expected = {
        "INPUT0": {"BYTES": 15, "COUNT": 15, "DIM0": 1, "DIM1": 3, "DIM2": 5, "DIM3": 1},
        "INPUT1": {"BYTES": 28, "COUNT": 7, "DIM0": 1, "DIM1": 7, "SCALE": 1, "ZERO_POINT": 0},
        "OUTPUT0": {"BYTES": 28, "COUNT": 7},
        "OUTPUT1": {"BYTES": 3, "COUNT": 3, "SCALE": float(np.float32(0.123456789)), "ZERO_POINT": 5},
        "OUTPUT2": {"SCALE": 0.5, "ZERO_POINT": 128},
    }
    macros = {f"TE_KWS_{edge}_{key}": value for edge, values in expected.items() for key, value in values.items()}
    assert_values(folder, macros | {"1-TE_KWS_INPUT0_ZERO_POINT": 4})


def test_index_macros_carry_the_tensors_names(folder):
    names = {"INPUT_AUDIO": 0, "INPUT_SERVING_DEFAULT_GAIN_0": 1, "OUTPUT_LEVEL": 0, "OUTPUT_SCORES": 1}
    assert_values(folder, {f"TE_KWS_{name}": index for name, index in names.items()})


def test_pointers_are_typed(folder):
    checks = {}
    for edge, c_type in C_TYPES.items():
        checks[f"__builtin_types_compatible_p(te_kws_{edge}_t, {c_type})"] = 1
        const = "const " if edge.startswith("output") else ""
        checks[f"__builtin_types_compatible_p(__typeof__(te_kws_{edge}()), {const}{c_type} *)"] = 1
    assert_values(folder, checks)


def test_pointers_by_index_agree_and_are_aligned(folder):
    checks = {f"te_kws_{edge[:-1]}({edge[-1]}) == te_kws_{edge}()": 1 for edge in C_TYPES}
    assert_values(folder, checks | {f"(uintptr_t)te_kws_{edge}() % 4": 0 for edge in C_TYPES})


def test_an_index_out_of_range_gives_null(folder):
    calls = ["input(-1)", "input(2)", "input(1 << 30)", "output(-1)", "output(3)", "output(-2147483647 - 1)"]
    assert_values(folder, {f"te_kws_{call} == NULL": 1 for call in calls})


def test_quantize_rounds_half_away_from_zero_and_clamps(folder):
    steps = {"0": -3, "1": 1, "0.124f": -3, "0.125f": -2, "-0.125f": -4, "-0.124f": -3, "32.5f": 127, "-31.25f": -128}
    clamped = {"33": 127, "-32": -128, "1e30f": 127, "-1e30f": -128, "INFINITY": 127, "-INFINITY": -128}
    checks = {f"te_kws_input0_quantize({real})": value for real, value in (steps | clamped).items()}
    assert_values(folder, checks | {"te_kws_input1_quantize(0.375f)": 0.375})


def test_quantize_treats_wide_integers_alike_and_gives_bool_0_or_1(tmp_path):
    b = Builder()
    inputs = [b.input((2,), dtype) for dtype in ("int32", "int64", "uint32", "bool", "float16")]
    generate(tmp_path, {"m": b.build(*inputs)}, "host")
    by_input = [
        {"0.49999997f": 0, "-2.5f": -3, "8388609": 8388609, "3e9f": 2**31 - 1, "-3e9f": -(2**31), "NAN": -(2**31)},
        {"8589934592.0f": 2**33, "1e30f": float(2**63 - 1), "-INFINITY": -(2**63)},
        {"-1": 0, "3e9f": 3 * 10**9, "5e9f": 2**32 - 1},
        {"0": 0, "-1": 1, "256": 1},
    ]
    checks = {f"te_m_input{i}_quantize({real})": to for i, cases in enumerate(by_input) for real, to in cases.items()}
    assert_values(tmp_path, checks)
    assert "te_m_input4_quantize" not in (tmp_path / "out" / "te_m.h").read_text()


def test_dequantize(folder):
    expected = {
        "te_kws_output0_dequantize(-1.5f)": -1.5,
        "te_kws_output1_dequantize(5)": 0,
        "te_kws_output1_dequantize(-128)": float(np.float32(-133) * np.float32(0.123456789)),
        "te_kws_output2_dequantize(255)": 63.5,
    }
    assert_values(folder, expected)


def test_the_header_identifies_the_model_and_the_compiler(folder, model):
    printed = run_main(folder, "puts(TE_KWS_MODEL_SHA256); puts(TINYENGINE_VERSION);")
    assert printed == [hashlib.sha256(model).hexdigest(), VERSION]


@pytest.mark.parametrize("cplusplus", [False, True], ids=["c99", "c++"])
def test_an_application_needs_no_set_up(folder, model, cplusplus):
    record = oracle.records_for(model)[0]
    body = f"""static const te_kws_input0_t audio[TE_KWS_INPUT0_COUNT] = {c_values(record[0])};
        const te_kws_output1_t *scores = te_kws_output1();
        memcpy(te_kws_input0(), audio, TE_KWS_INPUT0_BYTES);
        memset(te_kws_input1(), 0, TE_KWS_INPUT1_BYTES);
        if (te_kws_invoke()) return 1;
        for (int i = 0; i < TE_KWS_OUTPUT1_COUNT; i++) printf("%d\\n", scores[i]);
        te_kws_reset();
        if (scores != te_kws_output(TE_KWS_OUTPUT_SCORES)) return 2;"""
    assert run_main(folder, body, cplusplus) == [str(value) for value in oracle.run(model, [record])[0][1].flat]


def test_the_name_option_renames_everything(model, tmp_path):
    generate(tmp_path, {"kws": model}, "host", ["name=wake"])
    assert (tmp_path / "out" / "te_wake.h").exists()
    assert not [path for path in (tmp_path / "out").rglob("*.[chS]") if "te_kws" in path.read_text().lower()]
    assert evaluate(tmp_path, "TE_WAKE_INPUT0_BYTES", "te_wake_invoke()") == [15, 0]
