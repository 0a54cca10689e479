"""Rewrites of the graph. Each leaves every output exactly as it was."""
