"""RESIZE_NEAREST_NEIGHBOR, with the source of each row and column worked out at compile time."""

from collections.abc import Iterator

import numpy as np

from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Kernel, Site, Unit
from tinyengine_pio.kernels.portable.movement.strided import memcpy_cycles, movable, source_flash
from tinyengine_pio.targets import Target

UNITS = (Unit("resize", 100),)


def short_sides(op: Op) -> str | None:
    """An input of at most 65536 rows and columns."""
    shape = op.inputs[0].shape
    return f"the input has shape {shape}" if max(shape[1:3]) > 2**16 else None


def _resized_shape(op: Op) -> tuple[int, ...]:
    images, _, _, channels = op.inputs[0].shape
    return (images, *op.inputs[1].values.ravel().tolist(), channels)


def _nearest(op: Op, axis: int) -> Array:
    """The input position that each output position copies. The float32 rounding is the reference's."""
    inputs, outputs = op.inputs[0].shape[axis], op.output.shape[axis]
    align_corners = bool(op.attrs.get("align_corners"))
    trim = int(align_corners and outputs > 1)
    scale = np.float32(inputs - trim) / np.float32(outputs - trim)
    centre = np.float32(0.5 if op.attrs.get("half_pixel_centers") else 0)
    positions = ((np.arange(outputs, dtype=np.float32) + centre) * scale).astype(np.float64)
    nearest: Array = np.minimum(np.floor(positions + (0.5 if align_corners else 0)), inputs - 1).astype(np.uint16)
    return nearest


def _offer(op: Op, target: Target) -> Iterator[Candidate]:
    source = op.inputs[0]
    images, height, width, channels = op.output.shape
    pixel_bytes = channels * source.dtype.itemsize

    def emit(site: Site) -> str:
        layer = site.struct(
            "tinyengine_resize_layer",
            rows=site.array("rows", _nearest(op, 1)),
            columns=site.array("columns", _nearest(op, 2)),
            images=images,
            height=height,
            width=width,
            image_bytes=source.nbytes // images,
            row_bytes=source.row_bytes,
            pixel_bytes=pixel_bytes,
        )
        return f"tinyengine_resize_nearest({layer}, {site.input()}, {site.output()});"

    cycles = images * height * width * (20 + memcpy_cycles(pixel_bytes))
    yield Candidate("resize_nearest_c", emit, cycles, 32 + 2 * (height + width) + source_flash(op), UNITS)


RESIZE_NEAREST = Kernel(
    "resize_nearest_c",
    ("RESIZE_NEAREST_NEIGHBOR",),
    (
        rules.operands(2),
        movable,
        rules.addressable,
        rules.images,
        short_sides,
        rules.constant_indices(1, "output size"),
        rules.output_shape(_resized_shape),
    ),
    _offer,
)
