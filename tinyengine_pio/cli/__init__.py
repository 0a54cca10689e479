"""The `tinyengine` command."""

from tinyengine_pio.cli.command import main

__all__ = ["main"]
