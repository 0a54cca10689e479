"""Kernels: each states what it accepts, and offers the planner candidates with their costs."""
