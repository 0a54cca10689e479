"""The same models, options and version give the same files."""

import sys

import pytest

from support.networks import every_operator, random_graph
from support.toolchain import call


def compile_in(folder, cpu):
    folder.mkdir()
    paths = {folder / "net.tflite": every_operator(), folder / "graph.tflite": random_graph(1, steps=20)}
    for path, data in paths.items():
        path.write_bytes(data)
    out = folder / "out"
    call(sys.executable, "-m", "tinyengine_pio", "compile", *paths, "--cpu", cpu, "-o", out, cwd=folder)
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


@pytest.mark.parametrize("cpu", ["host", "cortex-m4"])
def test_files_depend_on_neither_folder_nor_hash_seed(cpu, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    first = compile_in(tmp_path / "first", cpu)
    monkeypatch.setenv("PYTHONHASHSEED", "2")
    second = compile_in(tmp_path / "another place", cpu)
    assert first.keys() == second.keys() != set()
    assert [path for path in first if first[path] != second[path]] == []
