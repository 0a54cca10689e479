"""Operators whose every output element depends on one element of each input."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.elementwise import binary, conversion

KERNELS: tuple[Kernel, ...] = (binary.ADD, binary.MUL, conversion.QUANTIZE, conversion.DEQUANTIZE)
