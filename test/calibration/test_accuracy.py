"""What int8 Winograd costs a trained classifier on held-out data."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from support import oracle
from tinyengine_pio.calibration.records import read_arrays, read_records
from tinyengine_pio.frontend import read_model


def test_tiles_of_two_lose_at_most_one_point():
    bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "bench/winograd_accuracy/measure.py")))
    graph = read_model(bench.MODEL).graph
    records, labels = read_records(bench.HELD_OUT, graph), read_arrays(bench.HELD_OUT)["y"]
    exact = np.reshape(oracle.run(bench.MODEL.read_bytes(), records), (-1, 10))
    lossy = bench.logits(np.array(records), 10, "cortex-m4", bench.all_layers_forced(graph, 2))
    before, after = ((scores.argmax(1) == labels).mean() for scores in (exact, lossy))
    assert before > 0.97
    assert after >= before - 0.01
