"""A tensor's name comes from a file, and must never become code."""

import re

import pytest

from support.firmware import assert_exact
from support.models import Builder
from support.toolchain import call, generate

NAMES = [
    "*/ injected /*",
    "/* injected",
    "**// injected",
    "a\n#error injected\n",
    "a\r#error injected",
    "ends in a backslash\\",
    "*\\\n/ injected",
    "trigraph ??/",
    '"; injected; "',
    "{{ 1 / 0 }} {% injected %}",
    "%s%n",
    "nul\0injected",
    "größe \u202e 名前",
    b"\xff\xfe not UTF-8",
    "",
    "9lives",
    "count",
    "same",
    "same",
    "SAME",
    "same_1",
    "a.b",
    "a/b",
    "x" * 5000,
]


def named_model():
    b = Builder()
    inputs = [b.input((1, 2, 2, 4), name=name) for name in NAMES]
    return b.build(*(b.conv(x, 4, name=name) for x, name in zip(inputs, NAMES, strict=True)))


@pytest.mark.parametrize("cpu", ["host", "cortex-m4"])
def test_hostile_names_stay_text(cpu, tmp_path):
    assert_exact({"net": named_model()}, cpu, folder=tmp_path)
    for path in (tmp_path / "out").rglob("*.[chS]"):
        assert path.read_bytes().isascii()
    for path in (tmp_path / "out").glob("te_net*.[cS]"):
        assert "injected" not in call("arm-none-eabi-gcc", "-E", "-P", f"-I{tmp_path / 'out'}", path)


@pytest.mark.parametrize("side", ["INPUT", "OUTPUT"])
def test_every_tensor_gets_an_index_macro_of_its_own(side, tmp_path):
    generate(tmp_path, {"net": named_model()}, "host")
    macros = call("gcc", "-E", "-dM", "-Werror", tmp_path / "out" / "te_net.h")
    indices = {int(index) for index in re.findall(rf"^#define TE_NET_{side}_\w+ (\d+)$", macros, re.MULTILINE)}
    assert indices >= set(range(len(NAMES)))
