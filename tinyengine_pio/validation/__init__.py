"""Runs a build in the emulator, and compares it with a reference."""
