"""Where the files that ship beside the compiler are, in a checkout and in a wheel."""

import json
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RUNTIME = ROOT / "runtime"
TEMPLATES = ROOT / "templates"
VERSION: str = json.loads((ROOT / "library.json").read_bytes())["version"]


def compiler_files() -> list[Path]:
    """Every file on which the generated code depends."""
    paths = [*_PACKAGE.rglob("*.py"), *TEMPLATES.rglob("*"), *RUNTIME.rglob("*"), ROOT / "library.json"]
    return sorted(path for path in paths if path.is_file())
