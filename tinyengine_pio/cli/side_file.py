"""Writes a single file that an argument asks for."""

import os
from pathlib import Path

from tinyengine_pio.config.options import BuildOptions
from tinyengine_pio.errors import OptionError


def write_side_file(argument: str, path: Path, text: str, options: BuildOptions) -> None:
    try:
        if path.exists() and any(map(path.samefile, filter(os.path.exists, options.inputs))):
            raise OptionError(f"{argument} would overwrite {path}, which the build reads; name another file")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None
