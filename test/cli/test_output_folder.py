"""The output folder stays whole, and the user's files in it stay theirs."""

import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tinyengine_pio.cli.output_folder import write_folder
from tinyengine_pio.errors import Refusal


def build(sources):
    return {**sources, "report.json": json.dumps({"arena_bytes": 0, "models": [], "files": list(sources)})}


def contents(folder):
    return {path.name: path.read_bytes().decode() for path in folder.iterdir()}


OLD = build({"a.c": "old", "a.h": "old", "gone.c": "old", "same.c": "µ\n"})
NEW = build({"a.c": "new", "a.h": "new", "added.c": "new", "same.c": "µ\n"})


def test_update_keeps_unchanged_and_own_files(tmp_path):
    folder = tmp_path / "new" / "out"
    write_folder(folder, OLD)
    (folder / "te_mine.c").write_text("mine")
    os.utime(folder / "same.c", (1000, 1000))
    write_folder(folder, NEW)
    assert contents(folder) == NEW | {"te_mine.c": "mine"}
    assert (folder / "same.c").stat().st_mtime == 1000


def test_deleted_file_comes_back_and_the_report_keeps_its_time(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / "a.c").unlink()
    os.utime(tmp_path / "report.json", (1000, 1000))
    write_folder(tmp_path, OLD)
    assert contents(tmp_path) == OLD
    assert (tmp_path / "report.json").stat().st_mtime == 1000


@pytest.mark.parametrize("own", [{"a.c": "mine"}, {"report.json": '{"files": ["notes.txt"]}', "notes.txt": "mine"}])
def test_own_file_in_the_way(tmp_path, own):
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(Refusal, match="would be overwritten"):
        write_folder(tmp_path, NEW)
    assert contents(tmp_path) == own


def test_report_cannot_claim_files_outside(tmp_path):
    (tmp_path / "mine.c").write_text("mine")
    write_folder(tmp_path / "out", {"report.json": build({"../mine.c": ""})["report.json"]})
    write_folder(tmp_path / "out", NEW)
    assert (tmp_path / "mine.c").read_text() == "mine"


def test_file_in_place_of_the_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(Refusal, match="it is a file"):
        write_folder(tmp_path / "out", NEW)


def test_full_disk_changes_nothing(tmp_path, monkeypatch):
    def fail(path, content):
        raise OSError(errno.ENOSPC, "No space left")

    write_folder(tmp_path, OLD)
    monkeypatch.setattr(Path, "write_bytes", fail)
    for folder in (tmp_path, tmp_path / "new" / "out"):
        with pytest.raises(Refusal, match="No space left"):
            write_folder(folder, NEW)
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("steps", range(12))
def test_interruption_leaves_no_mixture_and_is_repaired(tmp_path, monkeypatch, steps):
    remaining = iter(range(steps))

    def interruptible(action):
        def step(*arguments, **keywords):
            if next(remaining, None) is None:
                raise KeyboardInterrupt
            return action(*arguments, **keywords)

        return step

    write_folder(tmp_path, OLD)
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(Path, "replace", interruptible(Path.replace))
        patch.setattr(Path, "unlink", interruptible(Path.unlink))
        write_folder(tmp_path, NEW)
    left = {name: text for name, text in contents(tmp_path).items() if not name.startswith(".")}
    assert left.items() <= OLD.items() or left.items() <= NEW.items()
    assert "report.json" not in left or left in (OLD, NEW)
    third = build({"a.c": "third"})
    write_folder(tmp_path, third)
    assert contents(tmp_path) == third


def test_parallel_runs_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: write_folder(tmp_path / "out", files), [OLD, NEW] * 10))
    assert contents(tmp_path / "out") in (OLD, NEW)
