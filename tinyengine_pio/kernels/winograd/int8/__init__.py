"""MNN's lossy form, with one byte for each transformed value."""
