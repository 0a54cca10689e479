"""Values that fill both halves of a register."""

from tinyengine_pio.kernels.asm.block import Block, Value


def twice(value: int) -> tuple[str, int]:
    """The one instruction that makes it, for a value from -256 to 255, and its operand."""
    return ("mov", value * 0x10001) if value >= 0 else ("mvn", ~value * 0x10001)


def extract(block: Block, word: Value, is_odd: bool, offset: Value | str | None) -> Value:
    """The even or the odd bytes of a word as halfwords, plus those of `offset`."""
    rotation = ("ror #8",) if is_odd else ()
    return block.op("sxtb16", word, *rotation) if offset is None else block.op("sxtab16", offset, word, *rotation)
