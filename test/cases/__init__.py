"""Seeded one-operator models, for any kernel that computes the operator.

Each module has functions that return {label: model}, as `support.firmware.assert_exact` takes them.
"""
