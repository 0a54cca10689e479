"""Reads a .tflite file, which is untrusted, into a graph."""

from tinyengine_pio.frontend.reader import Model, read_model

__all__ = ["Model", "read_model"]
