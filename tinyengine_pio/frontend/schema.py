"""Plain Python values out of the classes that flatc generated for the TFLite schema."""

from functools import cache
from typing import Any

import numpy as np
import tflite
from flatbuffers.number_types import Int32Flags

from tinyengine_pio.errors import ModelError
from tinyengine_pio.ir.graph import Array

_BUILTIN_CODE_SLOT = 10


def damaged(cause: str) -> ModelError:
    return ModelError(f"{cause}; the file is damaged, so copy or convert the model again")


@cache
def enum_names(enumeration: type) -> dict[int, str]:
    return {value: name for name, value in vars(enumeration).items() if not name.startswith("_")}


def enum_name(enumeration: type, value: int) -> str:
    """A value that is newer than the schema gets a name too, so that a refusal can show it."""
    return enum_names(enumeration).get(value, f"UNKNOWN_{value}")


def operator_kind(code: Any) -> str:
    """TFLite takes the greater of two fields. The package's accessor reads ADD if only the newer one is set."""
    newer = code._tab.GetSlot(_BUILTIN_CODE_SLOT, 0, Int32Flags)
    return enum_name(tflite.BuiltinOperator, max(newer, code.DeprecatedBuiltinCode()))


def vector(table: Any, field: str) -> Array:
    """A vector of numbers, without a copy; empty if it is absent."""
    if not getattr(table, f"{field}Length")():
        return np.zeros(0, np.uint8)
    values: Array = getattr(table, f"{field}AsNumpy")()
    return values


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def checked_index(index: int, count: int, what: str) -> int:
    if not 0 <= index < count:
        raise damaged(f"{what} {index} is used, but there are only {count}")
    return index


def outside_bytes(content: bytes, offset: int, size: int) -> Array:
    """Data that the converter stored after the flatbuffer."""
    if offset + size > len(content):
        raise damaged(f"{size} bytes at offset {offset} lie beyond the end, as if it were truncated")
    return np.frombuffer(content, np.uint8, size, offset)
