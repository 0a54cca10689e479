"""Tensors of every type that a model can hold reach the generated code with their bits intact."""

import numpy as np
import pytest

from support.firmware import Case, assert_exact
from support.models import Builder


def passing_through(dtype):
    limits = np.finfo(dtype) if np.dtype(dtype).kind == "f" else np.iinfo(dtype)
    values = np.array([limits.min, limits.max, 1, 0], dtype)
    if values.dtype.kind == "f":
        values[2:] = 1 / 3, -np.inf
    b = Builder()
    x, constant = b.input((1, 4), dtype), b.constant(values, dtype)
    shape = b.constant([2, 2])
    outputs = [b.op("RESHAPE", [source, shape], [b.like(source, (2, 2))], new_shape=[2, 2]) for source in (x, constant)]
    return Case(b.build(*outputs), [[values[None]], [values[None, ::-1].copy()]], "litert")


@pytest.mark.parametrize("cpu", ["host", "cortex-m0plus"])
def test_inputs_and_constants_of_wide_types(cpu):
    types = ("float16", "float32", "float64", "int32", "uint32", "int64", "uint64")
    assert_exact({dtype: passing_through(dtype) for dtype in types}, cpu, tolerance=0)
