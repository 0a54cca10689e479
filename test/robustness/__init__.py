"""Damaged and awkward models, through the whole compiler."""
