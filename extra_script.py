"""PlatformIO runs this on every build of a project that can see the library."""

import sys

from SCons.Script import COMMAND_LINE_TARGETS, DefaultEnvironment, Import

Import("env", "pio_lib_builder")

# Only for this import: the library's other folders must not shadow the modules of other scripts.
sys.path.insert(0, pio_lib_builder.path)
try:
    from tinyengine_pio.adapters.platformio import add_models
finally:
    sys.path.remove(pio_lib_builder.path)

add_models(env, DefaultEnvironment(), COMMAND_LINE_TARGETS)
