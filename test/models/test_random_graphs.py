"""Seeded graphs exercise what one operator cannot: lifetimes, overlap, folded padding and shared kernels."""

import pytest

from support.firmware import CPUS, assert_exact
from support.networks import random_graph

GRAPHS = 12


def graphs(first_seed):
    return {f"seed {seed}": random_graph(seed) for seed in range(first_seed, first_seed + GRAPHS)}


@pytest.mark.parametrize("cpu", CPUS)
def test_exact(cpu):
    assert_exact(graphs(100 * CPUS.index(cpu)), cpu)


@pytest.mark.parametrize("first_seed", [1000, 1100, 1200])
def test_more_graphs_on_the_tuned_kernels(first_seed):
    assert_exact(graphs(first_seed), "cortex-m4")


@pytest.mark.parametrize("cpu", ["host", "cortex-m4"])
def test_reference_backend(cpu):
    assert_exact(graphs(2000), cpu, ["backend=reference"])


@pytest.mark.parametrize("cpu", ["host", "cortex-m7"])
def test_kept_inputs_survive(cpu):
    assert_exact(graphs(3000), cpu, ["keep_inputs=true"])
