"""Chooses `--cpu` from what a build system tells the C compiler."""

from __future__ import annotations

import re

_NEAREST_CORE = {"cortex-m1": "cortex-m0", "cortex-m23": "cortex-m0", "cortex-m35p": "cortex-m33"}
_WITHOUT_HELIUM = "cortex-m7"  # has the DSP instructions, and keeps the arena to whole cache lines


def cpu_for(c_flags: str) -> str:
    """The best kernels that code built with these flags can run."""
    from tinyengine_pio.targets import TARGETS, Isa  # not at the top, because it needs Python 3.10

    last = {"cpu": "", "float-abi": "soft"} | dict(re.findall(r"-m(cpu|float-abi)=(\S*)", c_flags))
    core, *extensions = last["cpu"].lower().replace("m0+", "m0plus").split("+")
    core = core.removesuffix(".small-multiply")
    core = _NEAREST_CORE.get(core, core)
    if core not in TARGETS:
        return "host"
    if "nodsp" in extensions:
        return "cortex-m3"
    lacks_helium = "nomve" in extensions or last["float-abi"] == "soft"
    return _WITHOUT_HELIUM if TARGETS[core].isa is Isa.HELIUM and lacks_helium else core
