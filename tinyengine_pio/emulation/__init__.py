"""Builds generated code for its core, and runs it without a board."""

from tinyengine_pio.emulation.firmware import Firmware

__all__ = ["Firmware"]
