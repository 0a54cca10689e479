"""Operators that only move elements."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.movement import strided

KERNELS: tuple[Kernel, ...] = (strided.PAD, strided.RESHAPE, strided.TRANSPOSE)
