"""Copies the parts of the runtime that generated code includes."""

import re
from collections.abc import Iterable

from tinyengine_pio.bundle import RUNTIME

INCLUDE = re.compile(r'^#include "(tinyengine\w*)\.h"', re.MULTILINE)
PUBLIC_HEADERS = sorted(path.name for path in (RUNTIME / "include").glob("*.h"))


def runtime_files(sources: Iterable[str]) -> dict[str, str]:
    """The public headers, each included header with its .c file, and whatever those include in turn."""
    paths = {path.name: path for path in RUNTIME.rglob("tinyengine*.[ch]")}
    files: dict[str, str] = {}
    pending = [*sources, *(f'#include "{name}"' for name in PUBLIC_HEADERS)]
    while pending:
        for stem in INCLUDE.findall(pending.pop()):
            for name in (f"{stem}.h", f"{stem}.c"):
                if name in paths and name not in files:
                    files[name] = paths[name].read_text(encoding="utf-8")
                    pending.append(files[name])
    return files
