"""The constants and assembly routines that layers ask for, each kept once."""

import hashlib
from collections import Counter
from collections.abc import Mapping

from tinyengine_pio.emitter.c_text import array_rows, c_type, initialiser
from tinyengine_pio.ir.graph import Array
from tinyengine_pio.kernels.candidate import Field, Routine


def symbol(routine: Routine) -> str:
    return f"tinyengine_{routine.name}_{hashlib.sha256(routine.text.encode()).hexdigest()[:8]}"


class Constants:
    """Those of one model, as C definitions."""

    def __init__(self) -> None:
        self.routines: dict[str, Routine] = {}
        self.prototypes: list[str] = []
        self._names: dict[object, str] = {}
        self._uses: Counter[str] = Counter()
        self._definitions: list[str] = []

    def take_definitions(self) -> list[str]:
        """Those that were added since the last call."""
        definitions, self._definitions = self._definitions, []
        return definitions

    def unique(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}_{self._uses[name]}"

    def array(self, name: str, values: Array) -> str:
        key = (values.dtype.name, hashlib.sha256(values.tobytes()).digest())
        if key not in self._names:
            name = self._names[key] = self.unique(name)
            declaration = f"static const {c_type(values.dtype)} {name}[{values.size}] TINYENGINE_WEIGHTS"
            self._definitions.append(f"{declaration} = {{\n{array_rows(values)}\n}};")
        return self._names[key]

    def struct(self, name: str, type_name: str, fields: Mapping[str, Field]) -> str:
        body = "".join(f"    .{field} = {initialiser(value)},\n" for field, value in fields.items())
        if (type_name, body) not in self._names:
            name = self._names[type_name, body] = self.unique(name)
            self._definitions.append(f"static const {type_name} {name} = {{\n{body}}};")
        return f"&{self._names[type_name, body]}"

    def routine(self, routine: Routine) -> str:
        name = symbol(routine)
        if name not in self.routines:
            self.routines[name] = routine
            self._definitions.append(f"extern {routine.prototype} {name};")
        return name
