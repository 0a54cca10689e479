"""Kernels whose hot loops are assembly, generated for each layer's own shapes."""

from tinyengine_pio.kernels.candidate import Kernel

KERNELS: tuple[Kernel, ...] = ()
