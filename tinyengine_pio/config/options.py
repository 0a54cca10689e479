"""The options of a build, once read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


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
    requantize: str = "exact"
    compat: str = "none"
    winograd: str = "exact"
    winograd_tile: str = "2"
    calibration: Path | None = None
    layers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by operator index or output name
    custom_ops: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BuildOptions:
    models: tuple[ModelOptions, ...]
    ram: int | None = None
    flash: int | None = None
    files: tuple[Path, ...] = ()  # the configuration file, and every file that an option names
