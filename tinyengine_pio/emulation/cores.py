"""How each core is compiled for, and what emulates it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Core:
    flags: tuple[str, ...]
    unicorn_model: str | None  # None if only QEMU has its instructions
    flash: int = 0x08000000
    ram: int = 0x20000000
    ram_bytes: int = 0x10000000


def _flags(cpu: str, fpu: str | None = None) -> tuple[str, ...]:
    return (f"-mcpu={cpu}", "-mthumb", *(("-mfloat-abi=hard", f"-mfpu={fpu}") if fpu else ()))


_M4 = Core(_flags("cortex-m4", "fpv4-sp-d16"), "UC_CPU_ARM_CORTEX_M4")
_M55 = Core(_flags("cortex-m55", "auto"), None, flash=0x60000000, ram=0x70000000)  # an MPS3 AN547's DDR

CORES = {
    "cortex-m0": Core(_flags("cortex-m0"), "UC_CPU_ARM_CORTEX_M0"),
    "cortex-m0plus": Core(_flags("cortex-m0plus"), "UC_CPU_ARM_CORTEX_M0"),
    "cortex-m3": Core(_flags("cortex-m3"), "UC_CPU_ARM_CORTEX_M3"),
    "cortex-m4": _M4,
    "cortex-m7": Core(_flags("cortex-m7", "fpv5-sp-d16"), "UC_CPU_ARM_CORTEX_M7"),
    "cortex-m33": Core(_flags("cortex-m33", "fpv5-sp-d16"), "UC_CPU_ARM_CORTEX_M33"),
    "cortex-m55": _M55,
    "cortex-m85": _M55,  # generated code uses nothing that the M55 lacks
    "host": _M4,  # portable C runs anywhere
}
