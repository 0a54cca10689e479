"""Operators without weights that combine several elements of their input."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.reducing import pool, reduction, resize, softmax

KERNELS: tuple[Kernel, ...] = (pool.POOL, reduction.MEAN, softmax.SOFTMAX, resize.RESIZE_NEAREST)
