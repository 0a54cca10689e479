"""Runs generated code against the stand-in, which imitates the core that it is compiled for."""

from pathlib import Path

from support.firmware import assert_exact

STAND_IN = Path(__file__).parent / "stand_in"
BACKEND = "backend=cmsis-nn"


def exact_on_stand_in(models, cpu, options=(BACKEND,), cflags=(), **keywords):
    """`assert_exact`, giving {model name: its layers in the report}."""
    library = [f"-I{STAND_IN / 'Include'}", *sorted(STAND_IN.rglob("*.c"))]
    return layers_of(assert_exact(models, cpu, options, cflags=[*library, *cflags], **keywords))


def layers_of(report):
    return {model["name"]: model["layers"] for model in report["models"]}


def on_library(layer):
    return layer["kernel"].startswith("arm_")
