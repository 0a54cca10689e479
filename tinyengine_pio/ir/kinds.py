"""Operators that only an interpreter can run."""

from tinyengine_pio.ir.graph import Op


def is_control_flow(op: Op) -> bool:
    return op.kind in ("IF", "WHILE", "CALL", "STABLEHLO_WHILE", "STABLEHLO_CASE")


def is_flex(op: Op) -> bool:
    return op.kind == "CUSTOM" and op.attrs["custom_code"].startswith("Flex")
