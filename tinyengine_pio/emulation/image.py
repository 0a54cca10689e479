"""What a linked firmware puts in memory, and its symbols."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection


@dataclass(frozen=True)
class Image:
    path: Path
    flash: bytes
    ram: bytes  # at power-up
    addresses: dict[str, int]  # a function's is without the Thumb bit
    functions: list[tuple[str, range]]

    def function_at(self, address: int) -> str:
        return next((name for name, span in self.functions if address in span), f"the code at {address:#x}")


def read_image(path: Path) -> Image:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        table = elf.get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        addresses, functions = {}, []
        for symbol in table.iter_symbols():
            address = symbol["st_value"]
            if symbol["st_info"]["type"] == "STT_FUNC":
                address &= ~1
                functions.append((symbol.name, range(address, address + symbol["st_size"])))
            addresses[symbol.name] = address
        contents = {section.name: section.data() for section in elf.iter_sections()}
    return Image(path, contents[".text"], contents[".data"], addresses, functions)
