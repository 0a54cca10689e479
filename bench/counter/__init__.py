"""Counts what a firmware executes in QEMU, and prices it."""
