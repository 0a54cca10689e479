"""Options: what they are, and how they are read from YAML and KEY=VALUE."""

from tinyengine_pio.config.loader import load_options
from tinyengine_pio.config.options import BuildOptions, ModelOptions

__all__ = ["BuildOptions", "ModelOptions", "load_options"]
