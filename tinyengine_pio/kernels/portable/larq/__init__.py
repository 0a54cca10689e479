"""Larq Compute Engine's operators, on activations packed 32 channels to a word."""

from tinyengine_pio.kernels.portable.larq import convolution, packed

KERNELS = (convolution.KERNEL, *packed.KERNELS)
