"""Layers on packed bit planes, by AND or XOR and population count."""
