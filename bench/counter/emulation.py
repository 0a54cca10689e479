"""Runs a firmware under the plugin in block_counts.c, and totals what ran between bench_begin() and bench_end()."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tinyengine_pio.emulation.pricing import block_cycles, instruction_count

HUNG_AFTER_SECONDS = 120


@dataclass(frozen=True)
class Block:
    """Straight code, with the fields of a line from the plugin."""

    code: bytes
    address: int
    runs: int
    jumps_in: int
    jumps_out: int
    misaligned_cycles: int
    flash_stalls: int


def build_plugin(folder: Path) -> Path:
    source, plugin = Path(__file__).with_name("block_counts.c"), folder / "block_counts.so"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", plugin], check=True)
    return plugin


def executed_blocks(elf: Path, machine: str, plugin: Path) -> list[Block]:
    begin, end = _addresses(elf, "bench_begin", "bench_end")
    counts = elf.with_suffix(".counts")
    command = ["qemu-system-arm", "-M", machine, "-nographic", "-monitor", "none", "-semihosting", "-kernel", str(elf)]
    command += ["-plugin", f"{plugin},begin={begin},end={end},out={counts}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, timeout=HUNG_AFTER_SECONDS, check=True)
    lines = (line.split() for line in counts.read_text().splitlines())
    return [Block(bytes.fromhex(code), *map(int, numbers)) for *numbers, code in lines]


def instructions(blocks: list[Block]) -> int:
    return sum(block.runs * instruction_count(block.code) for block in blocks)


def f4_cycles(blocks: list[Block]) -> int:
    """Modelled: a Cortex-M4's cycles, and the stalls of an STM32F4's flash at 168 MHz."""
    return sum(
        block_cycles(b.code, b.address, b.runs, b.jumps_in, b.jumps_out) + b.misaligned_cycles + b.flash_stalls
        for b in blocks
    )


def _addresses(elf: Path, *functions: str) -> list[int]:
    with elf.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection), f"{elf} has no symbols"
        values = {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}
    return [values[name] & ~1 for name in functions]  # without the Thumb bit
