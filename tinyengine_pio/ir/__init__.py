"""The graph that every stage reads, and the arithmetic that gives it meaning."""
