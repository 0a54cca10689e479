"""Writes a plan out as C, assembly and a report."""
