"""Average and maximum pooling. As in the reference, they work on the integers and never rescale."""

from collections.abc import Iterator

from tinyengine_pio.ir.fixed_point import activation_range
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Candidate, Kernel, Rows, Site, Unit
from tinyengine_pio.kernels.portable import fields
from tinyengine_pio.kernels.portable.reducing import reduction
from tinyengine_pio.targets import Target

UNITS = (Unit("pool", 210),)


def same_channels(op: Op) -> str | None:
    """As many output channels as input channels."""
    source, result = op.inputs[0].shape, op.output.shape
    return None if source[3] == result[3] else f"it maps shape {source} to {result}"


def plain_window(op: Op) -> str | None:
    """An undilated window of fewer than 2^23 pixels that always touches the input."""
    y, x = op.window.y, op.window.x
    if (y.dilation, x.dilation) != (1, 1) or y.taps * x.taps >= rules.MAX_SUMMED:
        return f"its window is {y.taps} by {x.taps}, dilated {y.dilation} by {x.dilation}"
    for axis, inputs, outputs in zip((y, x), op.inputs[0].shape[1:3], op.output.shape[1:3], strict=True):
        if axis.last(0) < 0 or axis.first(outputs - 1) >= inputs:
            return "a window lies wholly in the padding"
    return None


def _is_global(op: Op) -> bool:
    _, height, width, _ = op.inputs[0].shape
    return op.output.shape[1:3] == (1, 1) and op.window.y.last(0) >= height - 1 and op.window.x.last(0) >= width - 1


def _offer(op: Op, target: Target) -> Iterator[Candidate]:
    is_average = op.kind == "AVERAGE_POOL_2D"
    name = "average_pool" if is_average else "max_pool"
    _, height, width, channels = op.inputs[0].shape
    low, high = activation_range(op.activation, op.output)

    def emit(site: Site) -> str:
        layer = site.struct(
            "tinyengine_pool_layer", x=fields.x_axis(op), rows=op.window.y.taps, channels=channels, low=low, high=high
        )
        return f"tinyengine_{name}_row({layer}, {site.rows()}, {site.output()});"

    cycles = op.output.size * (40 + op.window.y.taps * (16 + 10 * op.window.x.taps))
    yield Candidate(f"{name}_c", emit, cycles, 36, UNITS, rows=Rows(axis=op.window.y, table=True))

    if _is_global(op):
        fold, initial, divisor = ("sum", 0, height * width) if is_average else ("max", -128, 1)
        scale, output = fields.scale(1.0), {"zero_point": 0, "low": low, "high": high}
        whole = reduction.Reduction(fold, frozenset({1, 2}), initial, divisor, scale, output)
        yield from reduction.candidates(op, f"global_{name}_c", whole)


POOL = Kernel(
    "pool_c",
    ("AVERAGE_POOL_2D", "MAX_POOL_2D"),
    (
        rules.operands(1),
        rules.types("int8"),
        rules.addressable,
        rules.quantized(),
        rules.clamping_activation,
        rules.images,
        same_channels,
        rules.sliding_window,
        plain_window,
    ),
    _offer,
)
