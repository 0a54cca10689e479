"""Chooses a candidate for each operator, which operators to fuse, and where every byte lives."""
