"""The table of options. A new one is an entry here, and a field of the same name in options.py."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tinyengine_pio.config.values import boolean, byte_count, identifier, one_of


@dataclass(frozen=True)
class Named:
    """A mapping whose keys the user chooses, each with the same options under it."""

    keys: Keys


Keys = Mapping[str, "Form"]
Form = Callable[[str], object] | Keys | Named
"""What a key takes: one value, given by its parser, or a mapping."""

MODEL_KEYS: Keys = {
    "name": identifier,
    "io": one_of("model", "int8"),
    "keep_inputs": boolean,
    "backend": one_of("native", "reference"),
}
BUILD_KEYS: Keys = {
    "ram": byte_count,
    "flash": byte_count,
}
ALL_KEYS: Keys = {**MODEL_KEYS, **BUILD_KEYS, "models": Named(MODEL_KEYS)}
