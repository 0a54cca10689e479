"""`winograd: int8` leaves exact the layers that other options claim."""

import numpy as np
import pytest

from support.models import Builder
from support.toolchain import generate

SHAPE = (1, 8, 8, 16)


@pytest.fixture
def kernels(tmp_path):
    b = Builder()
    model = b.build(b.conv(b.conv(b.input(SHAPE), 32, 3), 32, 3))
    np.savez(tmp_path / "data.npz", x=b.random.integers(-128, 128, SHAPE, np.int8))
    lossy = ["winograd=int8", "winograd_tile=4", f"calibration={tmp_path / 'data.npz'}"]

    def kernels(*options):
        (report,) = generate(tmp_path, {"m": model}, "cortex-m4", [*lossy, *options])["models"]
        return [layer["kernel"] for layer in report["layers"]]

    return kernels


def test_unclaimed_layers_are_converted(kernels):
    assert ["winograd_int8" in kernel for kernel in kernels()] == [True, True]


def test_a_layer_forced_to_winograd_is_exact(kernels):
    first, second = kernels("layers.0.kernel=winograd")
    assert first.startswith("winograd_dsp")
    assert second.startswith("winograd_int8")


def test_the_layer_that_takes_rows_is_not_converted(kernels):
    assert ["winograd" in kernel for kernel in kernels("input=rows")] == [False, True]
    with pytest.raises(pytest.fail.Exception, match="input=rows needs it to run by rows"):
        kernels("input=rows", "layers.0.kernel=winograd_int8")
