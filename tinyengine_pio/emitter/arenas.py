"""The arenas of a build: their alignment, their total, and the one that models share."""

from collections.abc import Sequence

from tinyengine_pio.emitter.compiled import CompiledModel
from tinyengine_pio.emitter.templates import render
from tinyengine_pio.targets import Target


def arena_alignment(target: Target) -> int:
    return 32 if target.data_cache else 8


def total_arena_bytes(models: Sequence[CompiledModel]) -> int:
    return _shared_bytes(models) + sum(model.plan.arena_bytes for model in models if model.options.arena != "shared")


def shared_arena_files(models: Sequence[CompiledModel]) -> dict[str, str]:
    sharing = [model for model in models if model.options.arena == "shared"]
    if not sharing:
        return {}
    names, alignment = [model.options.name for model in sharing], arena_alignment(sharing[0].plan.target)
    section = sharing[0].sections.get("arena")
    return {
        "tinyengine_shared_arena.h": render("shared_arena.h.j2", names=names, size=_shared_bytes(models)),
        "tinyengine_shared_arena.c": render("shared_arena.c.j2", alignment=alignment, section=section),
    }


def _shared_bytes(models: Sequence[CompiledModel]) -> int:
    return max((model.plan.arena_bytes for model in models if model.options.arena == "shared"), default=0)
