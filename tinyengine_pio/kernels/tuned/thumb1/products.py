"""The candidates for a convolution or a dense layer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tinyengine_pio.ir.graph import Axis, Op, Window
from tinyengine_pio.kernels.candidate import Candidate, Rows, Site
from tinyengine_pio.kernels.tuned.convolution import PROTOTYPES
from tinyengine_pio.kernels.tuned.linear import Linear, linear_of
from tinyengine_pio.kernels.tuned.thumb1.gather import Windows
from tinyengine_pio.kernels.tuned.thumb1.multiply import Form, Tile, Vector
from tinyengine_pio.kernels.tuned.thumb1.requantize import requantizers
from tinyengine_pio.targets import Target

TILES = (5, 4, 3, 2)
UNROLL = 8
CALL_INSTRUCTIONS = 8


def offer(op: Op, target: Target) -> Iterator[Candidate]:
    layer = linear_of(op)
    sweeps = list(_sweeps(op, layer))
    for name, form in _forms(layer, max(windows.outputs for windows, _ in sweeps)):
        packed_bytes = form.pack().nbytes
        for windows, rows in sweeps:
            if form.pixels <= windows.outputs and (form.pitch or not windows.rows):
                yield _candidate(op, f"thumb1_{name}", form, packed_bytes, windows, rows)


def _forms(layer: Linear, most_pixels: int) -> Iterator[tuple[str, Form]]:
    if not (both := requantizers(layer)):
        return
    quick, small = both
    yield from ((f"{n}x1", Tile(quick, n, 4 * n, UNROLL)) for n in TILES if n <= most_pixels)
    if most_pixels >= 4:
        yield "4x1_small", Tile(small, 4, 16, 1)
    for suffix, pitch in (("", 1), ("_direct", 0)):
        yield f"1x8{suffix}", Vector(quick, 1, pitch, UNROLL)
        yield f"1x8_small{suffix}", Vector(small, 1, pitch, 1)


def _sweeps(op: Op, layer: Linear) -> Iterator[tuple[Windows, Rows | None]]:
    source, result = op.inputs[0], op.output
    _, taps_y, taps_x, channels = layer.weights.shape
    pixels = result.size // layer.channels
    if op.window == Window() and source.size == pixels * channels:
        whole = Windows(0, Axis(), channels, pixels, pixels, 0)
        yield whole, None
        if source.height == result.height > 1 and pixels % result.height == 0:
            width = pixels // result.height
            yield replace(whole, inputs=width, outputs=width), Rows(in_place=layer.channels <= channels)
    else:
        x = replace(op.window.x, taps=taps_x)
        windows = Windows(taps_y, x, channels, source.shape[2], result.shape[2], source.zero_point)
        yield windows, Rows(op.window.y, table=True, pad_value=source.zero_point)


def _candidate(op: Op, name: str, form: Form, packed_bytes: int, windows: Windows, rows: Rows | None) -> Candidate:
    program = form.program(windows)

    def emit(site: Site) -> str:
        source, strip = site.rows() if windows.rows else site.input(), site.scratch if form.pitch else "NULL"
        packed = site.array("weights", form.pack())
        return f"{site.routine(program.routine)}({source}, {packed}, {site.output()}, {strip});"

    # A tile is gathered before any of its outputs is written; without a strip, a pixel is read until its last one is.
    outputs = form.requantizer.layer.channels
    gathered_early = (windows.outputs - 1) // form.pixels * form.pixels
    lead = gathered_early * max(outputs - windows.channels, 0) + (0 if form.pitch else outputs)
    scales = op.inputs[0].quantization, op.output.quantization, op.activation
    return Candidate(
        name,
        emit,
        round((CALL_INSTRUCTIONS + program.cycles()) * (op.output.height if rows else 1)),
        units=(PROTOTYPES,),
        routines=(program.routine,),
        shared={(op.inputs[1:], scales, name): packed_bytes},
        scratch=-(-windows.depth * form.pitch // 4) * 4,
        rows=replace(rows, in_place=False) if rows and not form.pitch else rows,
        lead={} if rows else {0: lead},
    )
