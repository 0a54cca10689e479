"""What other kernels that move elements share."""

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules

movable = rules.types("int8", "uint8", "int16", "int32", "float32")


def memcpy_cycles(size: int) -> int:
    """Between newlib's, which moves words when it can, and newlib-nano's, which never does."""
    return 20 + 3 * size


def source_flash(op: Op) -> int:
    return op.inputs[0].nbytes if op.inputs[0].is_constant else 0
