"""Paths written on Windows work everywhere."""

from pathlib import Path
from unittest import mock

from tinyengine_pio.adapters import platformio
from tinyengine_pio.config import load_options


def test_backslashes_in_the_configuration(tmp_path):
    (tmp_path / "options.yaml").write_text("winograd: int8\ncalibration: data\\new\\inputs.npz\n")
    (model,) = load_options([Path("m.tflite")], tmp_path / "options.yaml", []).models
    assert model.calibration == tmp_path / "data/new/inputs.npz"


def test_backslashes_in_platformio_ini():
    settings = {platformio.MODEL: "models\\a.tflite\n..\\b c.tflite", platformio.CONFIG: "conf\\te.yaml"}
    env = mock.MagicMock(GetProjectOption=settings.get, subst=str)
    request = platformio._read_request(env)
    assert request.models == ("models/a.tflite", "../b c.tflite")
    assert "--config=conf/te.yaml" in request.flags
