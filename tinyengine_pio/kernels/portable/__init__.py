"""Plain C kernels for every CPU. Their rules decide which operators a model may hold."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable import binary, conversion, filters, movement, pool, reduction, resize, softmax

KERNELS: tuple[Kernel, ...] = (
    filters.CONV,
    filters.DEPTHWISE,
    filters.DENSE,
    pool.POOL,
    reduction.MEAN,
    binary.ADD,
    binary.MUL,
    softmax.SOFTMAX,
    movement.PAD,
    movement.RESHAPE,
    movement.TRANSPOSE,
    resize.RESIZE_NEAREST,
    conversion.QUANTIZE,
    conversion.DEQUANTIZE,
)
