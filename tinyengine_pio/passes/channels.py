"""Removes the int8 channels that are constant or that nothing reads.

A sweep forward proves ranges, and one backward finds the channels that are needed. That is the fixed point, since
removing a channel changes no range. A channel that stays without being needed, for alignment or because a branch that
joins it needs its own, may take other values than before, but only within its range: so every proof still holds.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tinyengine_pio.ir.graph import Array, Graph, Op, Tensor
from tinyengine_pio.passes.channel_ranges import ChannelRanges, Layer
from tinyengine_pio.passes.padding import RESHAPES
from tinyengine_pio.passes.rewrite import substitute
from tinyengine_pio.passes.taps import crop_taps
from tinyengine_pio.passes.winograd_layers import is_demanded

WORD = 4  # kernels load this many channels at once


def prune_channels(graph: Graph) -> Graph:
    # The units of an int8 Winograd layer divide its whole kernel.
    pairs = zip(graph.ops, crop_taps(graph).ops, strict=True)
    graph = replace(graph, ops=tuple(op if is_demanded(op) else cropped for op, cropped in pairs))
    ranges = ChannelRanges(graph)
    needed = _needed(graph, ranges)
    kept = _kept(graph, ranges, needed)
    ops = []
    for op in graph.ops:
        if op in ranges.layers and (op.inputs[0] in kept or op.output in kept):
            op = _pruned(op, ranges, needed, kept)
        elif op.kind in RESHAPES and op.output in kept:
            op = Op("RESHAPE", op.inputs[:1], op.outputs, op.index)
        ops.append(op)
    return substitute(graph, ops, {tensor: _narrowed(tensor, mask) for tensor, mask in kept.items()})


def _needed(graph: Graph, ranges: ChannelRanges) -> dict[Tensor, Array]:
    """The channels of each tensor that the graph's results depend on, and that no bias can stand in for."""
    needed = {tensor: np.zeros(len(ranges[tensor]), bool) for tensor in (*graph.producers, *graph.consumers)}
    needed |= {tensor: np.ones(len(ranges[tensor]), bool) for tensor in graph.outputs}
    for op in reversed(graph.ops):
        if layer := ranges.layers.get(op):
            source, given = op.inputs[0], ranges[op.inputs[0]]
            reads = layer.weights.any(axis=(1, 2)) & _computed(op, ranges, needed)[:, None]
            # Beside padding, a constant adds less at the borders, unless it is the padding's own value.
            folds = given.is_constant & ((given.low == source.zero_point) | (not layer.is_padded))
            needed[source] |= reads.any(axis=0) & ~folds if layer.mixes else reads[:, 0]
        elif op in ranges.channelwise:
            for source in ranges.channelwise[op]:
                needed[source] |= needed[op.output]
        else:
            for source in op.inputs:
                needed[source][:] = True
    return needed


def _computed(op: Op, ranges: ChannelRanges, needed: dict[Tensor, Array]) -> Array:
    """The channels of a layer that need their weights."""
    return np.asarray(needed[op.output] & ~ranges[op.output].is_constant)


def _kept(graph: Graph, ranges: ChannelRanges, needed: dict[Tensor, Array]) -> dict[Tensor, Array]:
    """Which channels stay, for each tensor that loses any."""
    kept: dict[Tensor, Array] = {}
    for bundle in _bundles(graph, ranges):
        writers = (graph.producers.get(tensor) for tensor in bundle)
        if not all(op in ranges.layers or op in ranges.channelwise for op in writers):
            continue
        mask: Array = np.logical_or.reduce([needed[tensor] for tensor in bundle])
        step, count = 1 if len(mask) % WORD else WORD, int(mask.sum())
        mask[np.flatnonzero(~mask)[: -count % step if count else step]] = True
        if not mask.all():
            kept.update((tensor, mask) for tensor in bundle)
    return kept


def _bundles(graph: Graph, ranges: ChannelRanges) -> list[list[Tensor]]:
    """The groups of tensors that must have the same channels, since operators map one's to another's."""
    depthwise = {op: op.inputs[:1] for op, layer in ranges.layers.items() if not layer.mixes}
    tied = defaultdict(list)
    for op, sources in (ranges.channelwise | depthwise).items():
        for source in sources:
            tied[source].append(op.output)
            tied[op.output].append(source)
    bundles, seen = [], set()
    for first in graph.producers:
        if first not in seen:
            bundle = [first]
            seen.add(first)
            for tensor in bundle:
                found = [other for other in dict.fromkeys(tied[tensor]) if other not in seen]
                seen.update(found)
                bundle += found
            bundles.append(bundle)
    return bundles


def _pruned(op: Op, ranges: ChannelRanges, needed: dict[Tensor, Array], kept: dict[Tensor, Array]) -> Op:
    source, layer = op.inputs[0], ranges.layers[op]
    given, weights, bias = ranges[source], layer.weights, layer.bias
    inputs = kept.get(source, np.ones(len(given), bool))
    outputs = kept.get(op.output, np.ones(len(weights), bool))
    if layer.mixes:
        bias = bias + weights[..., ~inputs].sum(axis=(1, 2), dtype=np.int64) @ (given.low - source.zero_point)[~inputs]
        weights = weights[..., inputs]
    computed = _computed(op, ranges, needed)
    weights, bias = weights * computed[:, None, None, None], np.where(computed, bias, layer.least)
    attrs = {**op.attrs, "unpruned": op, "kept_channels": outputs}  # Winograd scales are for the whole layer
    if op.kind == "DEPTHWISE_CONV_2D":
        attrs["depth_multiplier"] = int(outputs.sum() // inputs.sum())
    return replace(
        op, operands=(source, *_parameters(op, replace(layer, weights=weights, bias=bias), outputs)), attrs=attrs
    )


def _parameters(op: Op, layer: Layer, outputs: Array) -> tuple[Tensor, Tensor]:
    """The weights and bias of these output channels, as the operator holds them."""
    original, values, bias = op.inputs[1], layer.weights[outputs], layer.bias[outputs].astype(np.int32)
    if op.kind == "DEPTHWISE_CONV_2D":
        values = values.transpose(3, 1, 2, 0)
    elif op.kind == "FULLY_CONNECTED":
        values = values.reshape(len(values), -1)
    quantization = original.quantization
    if quantization and len(quantization.scales) > 1:
        scales = tuple(np.array(quantization.scales)[outputs].tolist())
        quantization = replace(quantization, scales=scales, zero_points=(0,) * len(scales))
    weights = replace(original, shape=values.shape, quantization=quantization, data=np.ascontiguousarray(values))
    return weights, Tensor(f"{op.output.name} bias", bias.shape, bias.dtype, data=bias)


def _narrowed(tensor: Tensor, mask: Array) -> Tensor:
    return replace(tensor, shape=(*tensor.shape[:-1], tensor.shape[-1] // len(mask) * int(mask.sum())))
