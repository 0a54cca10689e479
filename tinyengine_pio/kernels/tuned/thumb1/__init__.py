"""Routines for the Cortex-M0 and M0+: 16-bit instructions, and no unaligned access."""
