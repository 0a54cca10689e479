"""The real benchmark models are exact, inside as well as at their outputs."""

import pytest

from support.edits import with_inner_outputs
from support.firmware import assert_exact
from support.shared import BENCHMARKS, model_path


@pytest.mark.parametrize("cpu", ["host", "cortex-m4"])
@pytest.mark.parametrize("name", BENCHMARKS)
def test_inner_tensors(name, cpu):
    assert_exact({name: with_inner_outputs(model_path(name).read_bytes())}, cpu)


def test_as_shipped_in_one_firmware():
    """Extra outputs change a plan, so the plans that users get are run too."""
    assert_exact({name: model_path(name).read_bytes() for name in BENCHMARKS}, "cortex-m4", ["io=int8"])
