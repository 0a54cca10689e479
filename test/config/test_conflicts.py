"""Options that cannot be used together, and section names."""

from pathlib import Path

import pytest

from tinyengine_pio.config import load_options
from tinyengine_pio.errors import OptionError


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["input=rows", "keep_inputs=true"], "never holds the input"),
        (["arena=shared", "models.a.keep_inputs=true"], "models.a.arena=static"),
        (["arena=extern", "sections.arena=.ccm"], "give your array the section"),
        (["arena=shared", "models.a.sections.arena=.ccm"], "the same sections.arena"),
        (["models.b.sections.code=.itcm"], "the same sections.code"),
        (["sections.arena=.x", "sections.weights=.x"], "cannot both be .x"),
        (["sections=.ccm"], "sections.arena=.ccmram"),
        (["sections.weight=.qspi"], "did you mean 'weights'"),
        *(([f"sections.arena={name}"], "such as .ccmram") for name in ("", ".", "a b", 'a")', "a,b", "a*/", "é")),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(OptionError, match=message):
        load_options([Path("a.tflite"), Path("b.tflite")], None, settings)
