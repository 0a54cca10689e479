"""The options of a build, once read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ModelOptions:
    path: Path
    name: str  # a C identifier, distinct among the build's models
    io: str = "model"
    keep_inputs: bool = False
    backend: str = "native"
    optimize: str = "balanced"
    input: str = "whole"
    arena: str = "static"
    sections: Mapping[str, str] = field(default_factory=dict)
    custom_ops: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BuildOptions:
    models: tuple[ModelOptions, ...]
    ram: int | None = None
    flash: int | None = None
    files: tuple[Path, ...] = ()  # every configuration file that was read
