"""Options that cannot be used together."""

from collections.abc import Sequence

from tinyengine_pio.config.options import ModelOptions
from tinyengine_pio.errors import OptionError


def refuse_conflicts(models: Sequence[ModelOptions]) -> None:
    for model in models:
        if model.keep_inputs and model.input == "rows":
            raise OptionError(f"{model.path}: input=rows never holds the input that keep_inputs would keep; drop one")
