"""Pools, reductions, normalisations and resizing give their oracle's outputs, in every type and form."""

from functools import cache

import numpy as np
import pytest

from cases import reductions
from support import firmware
from support.firmware import Case, assert_exact
from support.forcing import force_candidate, kernels_in
from support.models import Builder

TYPES = ("int8", "int16", "float32", "uint8")


def by_litert(models):
    return {label: Case(model, oracle="litert") for label, model in models.items()}


@cache
def models(dtype):
    """TFLite Micro judges whatever it has a kernel for."""
    cases = reductions.pools(dtype) | reductions.mean(dtype) | reductions.softmax(dtype)
    cases |= reductions.along_axes("SUM", dtype) | reductions.resize("RESIZE_NEAREST_NEIGHBOR", dtype)
    not_int16 = reductions.along_axes("REDUCE_MAX", dtype) | reductions.along_axes("REDUCE_MIN", dtype)
    not_int16 |= reductions.resize("RESIZE_BILINEAR", dtype)
    if dtype == "int16":
        return cases | by_litert(not_int16)
    cases |= not_int16 | reductions.log_softmax(dtype) | reductions.l2_normalization(dtype)
    cases |= reductions.positions("ARG_MAX", dtype) | reductions.positions("ARG_MIN", dtype)
    if dtype == "uint8":
        return by_litert(cases)
    cases |= by_litert(reductions.positions("ARG_MAX", dtype, "int64"))
    return cases | (reductions.l2_pool() if dtype == "float32" else reductions.widening_softmax())


@pytest.mark.parametrize("dtype", TYPES)
def test_first_candidates(dtype, monkeypatch):
    force_candidate(monkeypatch, 0)
    assert_exact(models(dtype), "host", tolerance=1e-6, cflags=["-O0"])


def test_candidates_by_rows(monkeypatch):
    force_candidate(monkeypatch, -1)
    endings = ("global", "global padded", "global relu", "image", "width", "channels", "time", "classes")
    cases = {label: case for dtype in TYPES for label, case in models(dtype).items() if label.endswith(endings)}
    report = assert_exact(cases, "host", tolerance=1e-6, cflags=["-O0"])
    names = "global_average_pool global_max_pool mean sum reduce_max reduce_min arg_max arg_min softmax log_softmax"
    assert kernels_in(report) >= {f"{name}_c_rows" for name in (*names.split(), "l2_normalization")}


@pytest.mark.parametrize(("cpu", "start"), [("cortex-m0plus", 0), ("cortex-m4", 1)])
def test_on_emulated_cores(cpu, start):
    everything = {label: case for dtype in TYPES for label, case in models(dtype).items()}
    sample = dict(list(everything.items())[start::14])
    for label in ("max_pool 3x3 same", "max_pool relu6", "average_pool 3x3 same", "BILINEAR uint8 uneven centres"):
        sample[label] = everything[label]
    assert_exact(sample, cpu, ["backend=reference"], tolerance=1e-6, cflags=["-ffp-contract=fast"])


def test_where_no_interpreter_has_an_answer(monkeypatch):
    """Neither has an int16 ARG_MAX, and both read beyond the one pixel that they stretch 65 times."""
    b = Builder()
    x, pixel = b.input((5, 9), "int16"), b.input((1, 1, 1, 2))
    outputs = [b.op(kind, [x, b.constant(1)], [b.tensor((5,), "int32")]) for kind in ("ARG_MAX", "ARG_MIN")]
    outputs.append(b.op("RESIZE_BILINEAR", [pixel, b.constant([65, 65])], [b.like(pixel, (1, 65, 65, 2))]))

    def expected(model, records, oracle):
        return [[np.int32(x.argmax(1)), np.int32(x.argmin(1)), np.tile(p, (1, 65, 65, 1))] for x, p in records]

    monkeypatch.setattr(firmware, "run_oracle", expected)
    assert_exact({"model": b.build(*outputs)}, "host")
