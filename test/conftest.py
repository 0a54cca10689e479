"""Set-up for every test."""

import os

import pytest

# The tests' matrices are small, and BLAS threads would only compete with the other test workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("support")
