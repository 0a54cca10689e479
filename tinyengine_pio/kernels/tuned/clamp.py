"""The last step of every Thumb-2 routine that writes int8."""

from tinyengine_pio.kernels.asm.block import Block, Value

INT8_LOW, INT8_HIGH = -128, 127


def saturate(block: Block, value: Value, shift: int, low: int, high: int) -> Value:
    """value >> shift, clamped. Converters fit the scale to the activation, so SSAT alone nearly always does it."""
    result = block.op("ssat", 8, value, f"asr #{shift}") if shift else block.op("ssat", 8, value)
    for bound, limit, condition in ((low, INT8_LOW, "lt"), (high, INT8_HIGH, "gt")):
        if bound != limit:
            block.do("cmp" if bound >= 0 else "cmn", result, abs(bound))
            block.do_if(condition, "mov" if bound >= 0 else "mvn", result, bound if bound >= 0 else ~bound)
    return result
