"""Direct calls to CMSIS-NN 7. The rules add to those of the portable kernels, which have accepted the operator."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.cmsis_nn import convolution, dense, elementwise, pool, softmax

KERNELS: tuple[Kernel, ...] = (
    *convolution.KERNELS,
    *dense.KERNELS,
    *pool.KERNELS,
    *softmax.KERNELS,
    *elementwise.KERNELS,
)
