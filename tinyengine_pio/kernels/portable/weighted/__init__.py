"""Operators that are sums of products."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.weighted import convolution, matrices, transposed

KERNELS: tuple[Kernel, ...] = (
    convolution.CONV,
    convolution.DEPTHWISE,
    matrices.DENSE,
    matrices.BATCH_MATMUL,
    transposed.TRANSPOSE_CONV,
)
