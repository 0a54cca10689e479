"""Operators that only move elements, of whatever type, as uses of one strided copy."""

from tinyengine_pio.kernels.candidate import Kernel
from tinyengine_pio.kernels.portable.movement.offers import kernel_name, offer
from tinyengine_pio.kernels.portable.movement.operators import MOVERS

KERNELS = tuple(Kernel(kernel_name(kind), (kind,), mover.rules, offer) for kind, mover in MOVERS.items())
