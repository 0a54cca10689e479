"""A library that would give wrong results stops the C compiler, with a message that says why."""

import pytest

from cmsis_nn.running import BACKEND, STAND_IN
from support.networks import classifier
from support.toolchain import attempt, generate

INCLUDE = f"-I{STAND_IN / 'Include'}"


@pytest.mark.parametrize(
    ("cpu", "flags", "message"),
    [
        ("host", [], "arm_nnfunctions.h is not on the include path"),
        ("host", [INCLUDE, "-DSTAND_IN_VERSION_6"], "version 7 is needed"),
        ("host", [INCLUDE, "-DCMSIS_NN_USE_SINGLE_ROUNDING"], "changes the model's results"),
        ("cortex-m3", [INCLUDE, "-DARM_MATH_DSP"], "planned for a core without DSP"),
        ("cortex-m7", [INCLUDE, "-DARM_MATH_MVEI"], "planned for a core without Helium"),
    ],
)
def test_the_first_error_explains(tmp_path, cpu, flags, message):
    generate(tmp_path, {"m": classifier()}, cpu, [BACKEND])
    result = attempt("gcc", "-fsyntax-only", "-Iout", *flags, "out/te_m.c", cwd=tmp_path)
    assert result.returncode
    assert message in next(line for line in result.stderr.splitlines() if "error" in line)
