"""Turns a detector's heads into boxes: finds them in the graph, checks them, and offers the decoder."""
