"""`pio run -t report`, `-t validate` and `-t profile`."""

import io
import re

import numpy as np

from integration.project import F405, INPUT_SHAPE
from tinyengine_pio.adapters import interpreter


def test_targets_are_listed(project):
    project.with_one_model(F405)

    listed = re.findall(r"^app +Custom +(\w+)", project.pio("run", "--list-targets"), re.MULTILINE)

    assert sorted(listed) == ["profile", "report", "validate"]


def test_targets_use_the_board_the_options_and_the_data(project):
    settings = {"custom_tinyengine_options": "name=renamed", "custom_tinyengine_data": "my data.npz"}
    project.with_one_model(F405 | {"board_build.cpu": "cortex-m3"}, **settings)
    data = io.BytesIO()
    np.savez(data, x=np.ones((2, *INPUT_SHAPE), np.int8))
    project.write("my data.npz", data.getvalue())

    output = project.pio("run", "-t", "report", "-t", "validate", "-t", "profile")

    parts = re.split(r"^tinyengine (report|validate|profile)$", output, flags=re.MULTILINE)
    said = dict(zip(parts[1::2], parts[2::2], strict=True))
    assert "renamed on cortex-m3: passed" in said["validate"]
    assert "2 from my data.npz" in said["validate"]
    assert "FULLY_CONNECTED" in said["report"]
    assert "FULLY_CONNECTED" in said["profile"]


def test_a_failure_fails_the_run(project):
    project.with_one_model(F405, custom_tinyengine_data="missing.npz")

    assert "cannot read missing.npz" in project.pio("run", "-t", "validate", succeeds=False)


def test_the_emulator_is_installed_only_on_demand(tmp_path, monkeypatch):
    requirements = tmp_path / "requirements.txt"
    requirements.write_text("absent>=1\n")
    installed = []
    monkeypatch.setattr(interpreter, "EMULATOR_REQUIREMENTS", requirements)
    monkeypatch.setattr(interpreter, "_install", lambda *arguments: installed.append(arguments))

    interpreter.compiler_environment(tmp_path / "cache")
    assert not installed

    variables = interpreter.compiler_environment(tmp_path / "cache", emulates=True)
    ((source, folder),) = installed
    assert (source, folder.parent) == (requirements, tmp_path / "cache")
    assert str(folder) in variables["PYTHONPATH"]
