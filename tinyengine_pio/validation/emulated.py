"""Gets tensors' values from the emulator."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tinyengine_pio.calibration.real_values import converted
from tinyengine_pio.calibration.records import Record
from tinyengine_pio.compiler import Build, compile_models
from tinyengine_pio.config.options import BuildOptions, ModelOptions
from tinyengine_pio.emitter.compiled import CompiledModel
from tinyengine_pio.emulation import Firmware
from tinyengine_pio.frontend import Model
from tinyengine_pio.ir.graph import Array, Tensor
from tinyengine_pio.targets import Board, Target

Values = list[list[Array]]
"""For each record, an array for each tensor that was asked about."""


def run_build(
    build: Build, compiled: CompiledModel, inputs: Sequence[Tensor], records: Iterable[Record], reset: bool
) -> Values:
    """`inputs` are the file's, which the records fit."""
    results, edges = [], compiled.plan.graph.inputs
    with Firmware(build, compiled.options.name) as firmware:
        for record in records:
            if reset:
                firmware.reset()
            given = [converted(*each) for each in zip(record, inputs, edges, strict=True)]
            results.append(firmware.run(given))
    return results


def build_showing(
    model: Model, tensors: Sequence[Tensor], options: ModelOptions, whole: BuildOptions, target: Target
) -> Build:
    """A build of this model alone, whose outputs are these tensors. No budget would hold them all."""
    shown = replace(model, graph=replace(model.graph, outputs=tuple(tensors)))
    plain = replace(options, io="model", input="whole", arena="static", sections={}, detection=None, compat="none")
    plain = replace(plain, timing=False, layer_hook=False, self_test=False)
    return compile_models(replace(whole, models=(plain,), ram=None, flash=None), target, Board(), lambda _: shown)
