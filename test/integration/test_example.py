"""The digits example, as it ships in the packed library."""

import re
import shutil

import numpy as np

from integration.project import Project
from support import oracle


def test_packed_example_predicts_what_tflite_micro_does(tarball, offline, tmp_path):
    library = tmp_path / "packed library"
    shutil.unpack_archive(tarball, library)
    example = library / "examples" / "digits"
    table = (example / "src" / "samples.h").read_text().partition("samples[] =")[2]
    samples = np.array(re.findall(r"\d+", table), int).reshape(10, 65)
    images = np.minimum(np.floor(samples[:, 1:] / 16 * 255 + 0.5) - 128, 127).astype(np.int8).reshape(10, 1, 1, 8, 8, 1)
    expected = [scores.argmax() for (scores,) in oracle.run((example / "models/digits.tflite").read_bytes(), images)]

    output = Project(example, offline).run()

    assert [int(digit) for digit in re.findall(r"predicted (\d)", output)] == expected
    assert f"{np.sum(samples[:, 0] == expected)} of 10 correct" in output
