"""The options of a build, once read and checked."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ModelOptions:
    path: Path
    name: str  # a C identifier, distinct among the build's models
    io: str = "model"
    keep_inputs: bool = False
    backend: str = "native"


@dataclass(frozen=True)
class BuildOptions:
    models: tuple[ModelOptions, ...]
    ram: int | None = None
    flash: int | None = None
    files: tuple[Path, ...] = ()  # every configuration file that was read
