from tinyengine_pio.kernels.candidate import Kernel

KERNELS: tuple[Kernel, ...] = ()
