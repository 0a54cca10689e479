"""Prepares a PlatformIO that never needs its registry, with the platforms `qemu_arm` and `host`.

PLATFORMIO_CORE_DIR=FOLDER python prepare.py
"""

import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformio import app
from platformio.dependencies import get_core_dependencies
from platformio.package.manager.platform import PlatformPackageManager

PLATFORMS = Path(__file__).resolve().parent / "platforms"


def register_package(core: Path, name: str, version: str) -> Path:
    """Create an empty package that satisfies `platformio/NAME @ VERSION`."""
    folder = core / "packages" / name
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"name": name, "version": version}
    spec = {"owner": "platformio", "id": None, "name": name, "requirements": None, "uri": None}
    (folder / "package.json").write_text(json.dumps(manifest))
    # Without the owner in .piopm, PlatformIO ignores the folder and goes online.
    (folder / ".piopm").write_text(json.dumps({"type": "tool", **manifest, "spec": spec}))
    return folder


def register_scons(core: Path) -> None:
    folder = register_package(core, "tool-scons", get_core_dependencies()["tool-scons"].lstrip("~^"))
    (folder / "scons.py").write_text("from SCons.Script.Main import main\n\nmain()\n")


def register_toolchain(core: Path) -> None:
    gcc = shutil.which("arm-none-eabi-gcc")
    if gcc is None:
        sys.exit("arm-none-eabi-gcc is not installed. ./dev installs it.")
    major, minor, patch = map(int, subprocess.check_output([gcc, "-dumpfullversion"], text=True).split("."))
    programs = register_package(core, "toolchain-gccarmnoneeabi", f"1.{major}{minor:02}{patch:02}.0") / "bin"
    programs.mkdir(exist_ok=True)
    for program in Path(gcc).parent.glob("arm-none-eabi-*"):
        (programs / program.name).unlink(missing_ok=True)
        (programs / program.name).symlink_to(program)


def main() -> None:
    if "PLATFORMIO_CORE_DIR" not in os.environ:
        sys.exit("Set PLATFORMIO_CORE_DIR to a new folder, so that your own PlatformIO is left as it is.")
    core = Path(os.environ["PLATFORMIO_CORE_DIR"])
    register_scons(core)
    register_toolchain(core)
    app.set_setting("enable_telemetry", False)
    app.set_setting("check_platformio_interval", 36500)
    manager = PlatformPackageManager()
    manager.set_log_level(logging.WARNING)
    for platform in sorted(PLATFORMS.iterdir()):
        manager.install(f"symlink://{platform}", skip_dependencies=True)


if __name__ == "__main__":
    main()
