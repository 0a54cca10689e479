"""Narrows an operator's candidates to those that the options allow."""

import re
from dataclasses import replace

from tinyengine_pio.config.options import ModelOptions
from tinyengine_pio.errors import OptionError
from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import registry
from tinyengine_pio.kernels.candidate import Candidate
from tinyengine_pio.targets import Target


def allowed(op: Op, target: Target, options: ModelOptions) -> registry.Offer:
    forced = op.attrs.get("kernel")
    # Kernels that only these options would pick look at this, to save working out candidates in vain.
    may_inflate = forced is not None or options.optimize == "speed"
    asked = replace(op, attrs={**op.attrs, "may_inflate": may_inflate, "winograd": options.winograd})
    offer = registry.offer(asked, target, op.attrs.get("backend", options.backend))
    if forced is None:
        lean = tuple(candidate for candidate in offer.candidates if may_inflate or not candidate.inflates)
        return replace(offer, candidates=lean or offer.candidates)
    matching = tuple(candidate for candidate in offer.candidates if _is_called(candidate, forced))
    if not matching:
        names = sorted({re.sub(r"_by\d+$", "", candidate.name) for candidate in offer.candidates})
        raise OptionError(f"layers: no kernel {forced!r} can run {op} on {target.cpu}; these can: {', '.join(names)}")
    return registry.Offer(matching, None)


def _is_called(candidate: Candidate, words: str) -> bool:
    return f"_{words}_" in f"_{candidate.name}_"
