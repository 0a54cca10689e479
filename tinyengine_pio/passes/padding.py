"""Folds PAD into the convolutions that read it, so that the padded tensor never exists."""

from dataclasses import replace

from tinyengine_pio.ir.graph import Graph, Op, Tensor, Window
from tinyengine_pio.kernels.portable.movement.operators import movement_of
from tinyengine_pio.passes.rewrite import drop_unused

# Pools are left alone: they skip their own padding, whereas PAD's counts as data.
CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
RESHAPES = ("RESHAPE", "EXPAND_DIMS", "SQUEEZE")


def fold_padding(graph: Graph) -> Graph:
    ops = [new for op in graph.ops for new in (_folded(op, graph) if op.kind in CONVOLUTIONS else [op])]
    return drop_unused(replace(graph, ops=tuple(ops)))


def writer_before_reshapes(tensor: Tensor, graph: Graph) -> Op | None:
    """The operator that computes the tensor's bytes; None if state is involved, which may have changed since."""
    while (op := graph.producers.get(tensor)) and not any(t in graph.state for t in (*op.inputs, *op.outputs)):
        if op.kind not in RESHAPES:
            return op
        tensor = op.inputs[0]
    return None


def _folded(conv: Op, graph: Graph) -> list[Op]:
    image, origin, (y, x) = conv.inputs[0], conv.inputs[0], (conv.window.y, conv.window.x)
    while (pad := writer_before_reshapes(origin, graph)) and (borders := _borders(pad, image)):
        (top, bottom), (left, right) = borders
        batch, height, width, channels = image.shape
        image = replace(image, shape=(batch, height - top - bottom, width - left - right, channels), index=None)
        origin, y, x = pad.inputs[0], replace(y, pad=y.pad + top), replace(x, pad=x.pad + left)
    if origin is conv.inputs[0]:
        return [conv]
    is_alike = (origin.shape, origin.quantization) == (image.shape, image.quantization)
    operands, attrs = (origin if is_alike else image, *conv.operands[1:]), {**conv.attrs, "padding": "EXPLICIT"}
    reshapes = [] if is_alike else [Op("RESHAPE", (origin,), (image,), conv.index)]
    return [*reshapes, replace(conv, operands=operands, window=Window(y, x), attrs=attrs)]


def _borders(pad: Op, image: Tensor) -> list[list[int]] | None:
    """The paddings of the image's height and width, if `pad` gives it zeros there and nowhere else."""
    movement = movement_of(pad) if pad.kind in ("PAD", "PADV2") else None
    fill = movement.fill if movement else None
    if not fill or not fill.is_constant or fill.values.item() != image.zero_point:
        return None
    # Reshapes in between may only have added or dropped axes of size 1.
    if [size for size in pad.output.shape if size > 1] != [size for size in image.shape if size > 1]:
        return None
    pairs = (pair for size, pair in zip(pad.output.shape, pad.inputs[1].values.tolist(), strict=True) if size > 1)
    batch, *borders, channels = [next(pairs) if size > 1 else [0, 0] for size in image.shape]
    return None if any(batch) or any(channels) else borders
