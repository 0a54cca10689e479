"""Prints the classifier's held-out accuracy with the direct kernels and with int8 Winograd, as a Markdown table.

PYTHONPATH=test python bench/winograd_accuracy/measure.py [CPU]

It runs the generated code in the tests' firmware: in QEMU, or natively for the CPU `host`.
"""

import io
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from support import image
from support.firmware import OUTCOME
from support.toolchain import generate
from tinyengine_pio.calibration.records import read_arrays, read_records
from tinyengine_pio.frontend import read_model
from tinyengine_pio.ir.graph import Array, Graph

HERE = Path(__file__).resolve().parent
MODEL, CALIBRATION, HELD_OUT = (HERE / name for name in ("digits.tflite", "calibration.npz", "held_out.npz"))
CASES = """#define LONGEST_ROW 1
static const test_case cases[] = {{{{
    .invoke = te_m_invoke, .input = te_m_input, .reset = te_m_reset, .output = te_m_output,
    .arena = (uint8_t *)te_m_arena, .arena_bytes = sizeof te_m_arena, .records = {records},
    .input_bytes = (const uint32_t[]){{{pixels}, 0}}, .output_bytes = (const uint32_t[]){{{classes}, 0}},
}}}};
"""


def logits(images: Array, classes: int, cpu: str, options: Sequence[str]) -> Array:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with redirect_stdout(io.StringIO()):
            generate(folder, {"m": MODEL.read_bytes()}, cpu, options)
        (folder / "cases.h").write_text(CASES.format(records=len(images), pixels=images[0].size, classes=classes))
        (folder / "inputs.bin").write_bytes(images.tobytes())
        image.build(folder, cpu, ["te_m_arena"])
        if crash := image.run(folder, cpu):
            sys.exit(crash)
        return np.fromfile(folder / "outputs.bin", np.int8).reshape(len(images), -1)[:, OUTCOME.size :].astype(int)


def all_layers_forced(graph: Graph, tile: int) -> list[str]:
    forced = [f"layers.{op.index}.kernel=winograd_int8" for op in graph.ops if op.kind == "CONV_2D"]
    return ["winograd=int8", f"winograd_tile={tile}", f"calibration={CALIBRATION}", *forced]


def main(cpu: str = "cortex-m4") -> None:
    graph = read_model(MODEL).graph
    images, labels = np.array(read_records(HELD_OUT, graph)), read_arrays(HELD_OUT)["y"]
    builds = {"Direct": ["winograd=off"]} | {f"Tiles of {n}": all_layers_forced(graph, n) for n in (2, 4)}
    results = {name: logits(images, graph.outputs[0].size, cpu, options) for name, options in builds.items()}
    print(f"| Kernels | Correct of {len(labels)} | Accuracy | Answers changed | Logits' error in steps: mean, most |")
    print("|---|---|---|---|---|")
    for name, scores in results.items():
        right, steps = scores.argmax(1) == labels, np.abs(scores - results["Direct"])
        changed = (scores.argmax(1) != results["Direct"].argmax(1)).sum()
        print(f"| {name} | {right.sum()} | {right.mean():.1%} | {changed} | {steps.mean():.2f}, {steps.max()} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
