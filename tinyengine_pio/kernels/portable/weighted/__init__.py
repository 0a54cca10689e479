"""Operators that are sums of products."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.weighted import filters

KERNELS: tuple[Kernel, ...] = (filters.CONV, filters.DEPTHWISE, filters.DENSE)
