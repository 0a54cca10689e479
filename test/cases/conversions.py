"""QUANTIZE and DEQUANTIZE."""

import numpy as np

from cases.table import builder, one_layer
from support.firmware import Case

SHAPE = (1, 7, 9, 5)


def conversions():
    pairs = [("float32", "int8"), ("float32", "int16"), ("uint8", "int8"), ("int8", "uint8")]
    pairs += [(source, result) for source in ("int8", "int16") for result in ("int8", "int16")]
    table = {
        f"{source} to {result}": (SHAPE, {"source": {"dtype": source}, "dtype": result}) for source, result in pairs
    }
    shifted = {"dtype": "uint8", "scale": 0.5, "zero_point": 128}
    table["sign flip"] = (SHAPE, {"source": shifted, "scale": 0.5, "zero_point": 0})
    table["saturating"] = (SHAPE, {"source": {"scale": 0.7}, "scale": 0.2})
    table["vector"] = ((3,), {"source": {"dtype": "float32"}})
    models = one_layer("quantize", table)
    models |= one_layer(
        "dequantize", {name: (SHAPE, {"source": {"dtype": name}}) for name in ("int8", "uint8", "int16")}
    )
    return models | {"quantize ties": _ties(), "quantize float32 to uint8": _float_to_uint8()}


def _ties():
    """Each half step, the floats on either side of it, and values far out of range."""
    halves = np.arange(-140, 140, 0.5, dtype=np.float32) * np.float32(0.3)
    far = np.float32([0, -0.0, 1e-30, -1e-30, 1e6, -1e6, 3e8, -3e8])
    values = np.concatenate([halves, np.nextafter(halves, np.float32(99)), np.nextafter(halves, np.float32(-99)), far])
    b = builder("ties")
    model = b.build(b.quantize(b.input(values.shape, "float32"), scale=0.3, zero_point=-3))
    return Case(model, records=[[values], [-values]])


def _float_to_uint8():
    b = builder("float32 to uint8")
    return Case(b.build(b.quantize(b.input(SHAPE, "float32"), "uint8")), oracle="litert")
