"""The gestures example, as it ships in the packed library."""

import re
import shutil

import numpy as np

from integration.project import Project
from support import oracle

GESTURES = ("still", "shake", "circle", "tap")


def test_packed_example_names_each_gesture_with_tflite_micros_score(tarball, offline, tmp_path):
    library = tmp_path / "packed library"
    shutil.unpack_archive(tarball, library)
    example = library / "examples" / "gestures"
    table = (example / "src" / "samples.h").read_text().partition("samples[] =")[2]
    samples = np.array(re.findall(r"-?\d+", table), np.int8).reshape(8, 97)
    results = oracle.run((example / "models/gestures.tflite").read_bytes(), samples[:, 1:].reshape(8, 1, 1, 32, 3))
    expected = [
        f"made {GESTURES[label]}, predicted {GESTURES[scores.argmax()]} ({(int(scores.max()) + 128) * 100 // 256}%)"
        for label, (scores,) in zip(samples[:, 0], results, strict=True)
    ]

    output = Project(example, offline).run()

    assert "warning:" not in output
    assert "on cortex-m0plus" in output
    assert re.findall(r"made .*%\)", output) == expected
    assert "8 of 8 correct" in output
