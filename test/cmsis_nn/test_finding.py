"""A copy of CMSIS-NN is accepted or refused before anything is linked."""

import json
import shutil
from pathlib import Path

import pytest

from support.models import Builder
from tinyengine_pio.cli import main
from tinyengine_pio.cmsis_nn_folder import check

STAND_IN = Path(__file__).parent / "stand_in"


@pytest.fixture
def library(tmp_path):
    return shutil.copytree(STAND_IN, tmp_path / "nn")


@pytest.fixture
def compile_with(tmp_path, capsys):
    b = Builder(1)
    (tmp_path / "net.tflite").write_bytes(b.build(b.conv(b.input((1, 6, 6, 4)), 8, kernel=3)))

    def run(*arguments):
        status = main(["compile", f"{tmp_path}/net.tflite", "--cpu=cortex-m4", f"-o{tmp_path}/out", *arguments])
        return status, "".join(capsys.readouterr())

    return run


def make_old(library):
    header = library / "Include/arm_nnfunctions.h"
    header.write_text("/* arm_fully_connected_per_channel_s8 */ int arm_convolve_wrapper_s8(void);")


def drop_functions(library):
    for path in library.rglob("*.c"):
        path.write_text("int arm_convolve_wrapper_s8(void);")


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (shutil.rmtree, "is not a folder"),
        (lambda library: shutil.rmtree(library / "Include"), "has no Include/arm_nnfunctions.h"),
        (lambda library: shutil.rmtree(library / "Source"), "headers but not its code"),
        (make_old, "older than CMSIS-NN 7"),
        (drop_functions, "has no code for arm_convolve_wrapper_s8"),
    ],
)
def test_unusable_folder(damage, fault, library, compile_with, tmp_path):
    damage(library)
    status, said = compile_with("--set=backend=cmsis-nn", f"--set=cmsis_nn={library}")
    assert status == 1
    assert fault in said
    assert "CMSIS-NN.git#v7.0.0" in said
    assert not (tmp_path / "out").exists()


def test_folder_starts_at_the_configuration_and_is_not_copied(library, compile_with, tmp_path):
    (tmp_path / "options.yaml").write_text("backend: cmsis-nn\ncmsis_nn: nn")
    status, said = compile_with(f"--config={tmp_path}/options.yaml", f"--list-inputs={tmp_path}/inputs")
    assert status == 0
    assert f"put {library / 'Include'} on the include path" in said
    assert json.loads((tmp_path / "out/report.json").read_text())["cmsis_nn_folder"] == str(library)
    assert not list((tmp_path / "out").glob("arm_*"))
    assert str(library) not in (tmp_path / "inputs").read_text().splitlines()


def test_without_a_folder_a_note_says_what_to_link(compile_with):
    status, said = compile_with("--set=backend=cmsis-nn")
    assert status == 0
    assert "note: link CMSIS-NN 7 or later for arm_convolve_wrapper_s8, and" in said


def test_other_backends_need_no_library(compile_with):
    status, said = compile_with("--set=cmsis_nn=absent")
    assert status == 0
    assert "CMSIS-NN" not in said


def test_only_reachable_sources_are_needed(library):
    sources = {
        "first": "int arm_first_s8(int a,\n    int b)\n{\n    return second(); /* unused() */\n}",
        "second": "static int local(void) { return 0; }\nint\nsecond(void) { return table[0] + arm_first_s8(0, 0); }",
        "table": "const int table[2] = {1, 2};",
        "unused": "static int local(void) { return 1; }\nint second(void);\nint unused(void) { return local(); }",
    }
    for name, code in sources.items():
        (library / f"Source/{name}.c").write_text(code)
    assert [path.stem for path in check(library, ["arm_first_s8"]).sources] == ["first", "second", "table"]
