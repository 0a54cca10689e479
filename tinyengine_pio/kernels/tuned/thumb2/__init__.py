"""Routines for the Cortex-M3: Thumb-2 without the DSP extension."""
