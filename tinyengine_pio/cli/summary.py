"""What a build prints: one line a model, and the notes."""

from collections.abc import Iterator, Mapping
from typing import Any

from tinyengine_pio.targets import Isa, Target


def summary_lines(report: Mapping[str, Any], target: Target, clock_hz: int | None) -> Iterator[str]:
    for model in report["models"]:
        figures = [f"RAM {model['ram_bytes']:,} B", f"flash {model['flash_bytes']:,} B"]
        if target.isa is not Isa.PORTABLE:
            figures.append(_estimate(model["cycles"], target, clock_hz))
        yield f"tinyengine: {model['name']}: {', '.join(figures)}"
        if "last_push_cycles" in model and target.isa is not Isa.PORTABLE:
            slowest, last = (_estimate(model[f"{push}_push_cycles"], target, clock_hz) for push in ("slowest", "last"))
            yield f"tinyengine: {model['name']}: slowest push before the last: {slowest}"
            yield f"tinyengine: {model['name']}: last push: {last}"
        yield from (f"tinyengine: {model['name']}: note: {note}" for note in model["notes"])
    yield from (f"tinyengine: note: {note}" for note in report["notes"])


def _estimate(cycles: int, target: Target, clock_hz: int | None) -> str:
    counts_cycles = target.isa is Isa.DSP  # other cores have no timing model, so theirs is a count of instructions
    if clock_hz is None:
        return f"estimated {cycles:,} {'cycles' if counts_cycles else 'instructions'} on {target.cpu}"
    milliseconds = 1000 * cycles / clock_hz
    shown = f"{milliseconds:,.1f}" if milliseconds >= 1 else f"{milliseconds:.3f}"
    caveat = "" if counts_cycles else " (at one cycle an instruction)"
    return f"estimated {shown} ms on {target.cpu} at {clock_hz / 1e6:g} MHz{caveat}"
