"""Runs a graph at compile time: for the scales and the error of lossy layers, and for the output of `self_test`."""
