"""Runs a graph on the user's data at compile time, to choose the scales of lossy layers and measure their error."""
