"""te_NAME.c: a function for each layer, and the schedule that calls them."""

import re
from dataclasses import dataclass

from tinyengine_pio.detection.detector import DETECT
from tinyengine_pio.emitter.aids import Aids
from tinyengine_pio.emitter.arenas import arena_alignment
from tinyengine_pio.emitter.c_text import comment, shape_text
from tinyengine_pio.emitter.compiled import CompiledModel
from tinyengine_pio.emitter.constants import Constants
from tinyengine_pio.emitter.pushes import pushed_ticks
from tinyengine_pio.emitter.sections import VARIABLES, Section
from tinyengine_pio.emitter.site import LayerSite
from tinyengine_pio.emitter.state import State
from tinyengine_pio.emitter.templates import render
from tinyengine_pio.ir.graph import Tensor
from tinyengine_pio.kernels.candidate import Routine
from tinyengine_pio.planner.footprint import MOVE, WINDOW
from tinyengine_pio.planner.plan import Layer, Plan, Stage


@dataclass(frozen=True)
class LayerFunction:
    name: str
    title: str
    definitions: list[str]
    by_rows: bool
    may_fail: bool
    statements: list[str]


@dataclass(frozen=True)
class Turn:
    """A fused layer's part in a tick."""

    condition: str
    call: str


@dataclass(frozen=True)
class ModelSource:
    text: str
    routines: dict[str, Routine]
    prototypes: list[str]
    checked_sections: list[Section]  # those whose markers it refers to


def model_source(model: CompiledModel) -> ModelSource:
    plan, sections = model.plan, model.sections
    constants, state, aids = Constants(), State(plan.graph.state), Aids(model)
    functions, stages, detect = [], [], None
    for stage in plan.stages:
        own = [_function(layer, stage, plan, state.offsets, constants) for layer in stage.layers]
        if stage.layers[0].choice.op.kind == DETECT:  # an inference only makes room for it
            (detect,) = own
            stages.append({"moves": stage.moves, "turns": [], "by_rows": False, "after": ""})
            continue
        ticks = pushed_ticks(plan) if plan.is_fed_by_rows and stage is plan.stages[0] else stage.ticks
        turns = [_turn(function, layer, ticks) for function, layer in zip(own, stage.layers, strict=True)]
        turns = [
            Turn(turn.condition, aids.around(turn.call, layer, stage))
            for turn, layer in zip(turns, stage.layers, strict=True)
        ]
        after = aids.after(stage)
        stages.append({"moves": stage.moves, "ticks": ticks, "turns": turns, "by_rows": own[0].by_rows, "after": after})
        functions += own
    checked = [section for key, section in sections.items() if key not in VARIABLES and section.check]
    text = render(
        "model.c.j2",
        name=model.options.name,
        plan=plan,
        arena=model.options.arena,
        alignment=arena_alignment(plan.target),
        sections=sections,
        checked_sections=checked,
        units=_units(plan) + aids.units,
        aids=aids,
        options=model.options,
        state=state,
        functions=functions,
        stages=stages,
        detect=detect,
    )
    if re.search(r"\b(NAN|INFINITY)\b", text):  # any constant may be one, so the finished text is asked
        text = text.replace('#include "tinyengine_model.h"\n', '#include "tinyengine_model.h"\n#include <math.h>\n', 1)
    return ModelSource(text, constants.routines, constants.prototypes, checked)


def _units(plan: Plan) -> list[str]:
    candidates = [layer.choice.candidate for layer in plan.layers]
    units = {unit for candidate in candidates for unit in candidate.units}
    if any(candidate.rows and candidate.rows.table for candidate in candidates):
        units.add(WINDOW)
    if any(stage.moves for stage in plan.stages):
        units.add(MOVE)
    return sorted({unit.name for unit in units} | ({"row"} if plan.is_fed_by_rows else set()))


def _function(layer: Layer, stage: Stage, plan: Plan, state: dict[Tensor, int], constants: Constants) -> LayerFunction:
    op, candidate = layer.choice.op, layer.choice.candidate
    name = constants.unique(f"layer{op.index}")
    site = LayerSite(name, layer, stage, state, constants, plan.target.pointer_bytes)
    body = candidate.emit(site).strip().splitlines()
    statements = [*site.setup.values(), *body]
    if candidate.rows and not re.search(r"\by\b", "\n".join(statements)):
        statements.insert(0, "(void)y;")
    shapes = ", ".join(shape_text(tensor) for tensor in op.inputs if not tensor.is_constant)
    title = f"{op.kind} {comment(shapes)} -> {shape_text(op.output)} by {candidate.name}: {comment(op.output.name)}"
    return LayerFunction(
        name, title, constants.take_definitions(), candidate.rows is not None, candidate.may_fail, statements
    )


def _turn(function: LayerFunction, layer: Layer, ticks: range) -> Turn:
    period, first = layer.clock.period, layer.clock.delay
    last = first + (layer.choice.calls - 1) * period
    row = f"tick {'-' if first > 0 else '+'} {abs(first)}" if first else "tick"
    conditions = [f"tick >= {first}"] * (first > ticks[0]) + [f"tick <= {last}"] * (last < ticks[-1])
    if period > 1:
        elapsed = f"({row})" if first else row
        conditions.append(f"{elapsed} % {period} == 0")
        row = f"{elapsed} / {period}"
    call = f"{function.name}({row * function.by_rows})"
    return Turn(" && ".join(conditions), f"TINYENGINE_TRY({call});" if function.may_fail else f"{call};")
