"""The values of arithmetic on constants. A malformed operator, or one whose result is undefined, has none."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tinyengine_pio.ir.graph import Array, Op
from tinyengine_pio.kernels.portable.movement.arguments import Malformed, axis_among, integers, require, scalar

Function = Callable[..., Any]


def _divide(a: Array, b: Array) -> Any:
    return a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


_ON_NUMBERS: dict[str, tuple[int, Function]] = {
    "ABS": (1, np.abs),
    "NEG": (1, np.negative),
    "ADD": (2, np.add),
    "SUB": (2, np.subtract),
    "MUL": (2, np.multiply),
    "DIV": (2, _divide),
    "MAXIMUM": (2, np.maximum),
    "MINIMUM": (2, np.minimum),
    "EQUAL": (2, np.equal),
    "NOT_EQUAL": (2, np.not_equal),
    "LESS": (2, np.less),
    "LESS_EQUAL": (2, np.less_equal),
    "GREATER": (2, np.greater),
    "GREATER_EQUAL": (2, np.greater_equal),
}
_ON_INTEGERS: dict[str, tuple[int, Function]] = {"FLOOR_DIV": (2, np.floor_divide), "FLOOR_MOD": (2, np.mod)}
_ON_FLOATS: dict[str, tuple[int, Function]] = {"FLOOR": (1, np.floor), "CEIL": (1, np.ceil), "SQRT": (1, np.sqrt)}
_ELEMENTWISE = {
    "int32": _ON_NUMBERS | _ON_INTEGERS,
    "int64": _ON_NUMBERS | _ON_INTEGERS,
    "float32": _ON_NUMBERS | _ON_FLOATS,
}
_REDUCTIONS: dict[str, Any] = {
    "REDUCE_PROD": np.multiply,
    "SUM": np.add,
    "REDUCE_MAX": np.maximum,
    "REDUCE_MIN": np.minimum,
}


def computed(op: Op) -> Array | None:
    """The only output of an operator whose inputs are all constant. Nothing larger than that output is allocated."""
    if len(op.outputs) != 1 or not op.operands or None in op.operands or op.activation != "NONE":
        return None
    evaluate = _reduce if op.kind in _REDUCTIONS else _OTHERS.get(op.kind, _elementwise)
    try:
        require(op.kind == "DEQUANTIZE" or not any(t.quantization for t in (*op.inputs, op.output)), "quantised")
        with np.errstate(all="raise", under="ignore"):
            values = np.asarray(evaluate(op))
    except (Malformed, FloatingPointError):
        return None
    fits = values.dtype == op.output.dtype and (values.shape or (1,)) == (op.output.shape or (1,))
    return values.reshape(op.output.shape) if fits else None


def _operands(op: Op, count: int) -> list[Array]:
    require(len(op.inputs) == count, "another number of inputs")
    return [tensor.values for tensor in op.inputs]


def _broadcast(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    rank = max(map(len, shapes))
    sizes = [set(axis) - {1} for axis in zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True)]
    require(all(len(axis) <= 1 for axis in sizes), "shapes that do not broadcast")
    return tuple(max(axis, default=1) for axis in sizes)


def _broadcasting(op: Op, count: int) -> list[Array]:
    require(math.prod(_broadcast(*(tensor.shape for tensor in op.inputs))) == op.output.size, "another output size")
    return _operands(op, count)


def _elementwise(op: Op) -> Any:
    functions = _ELEMENTWISE.get(op.inputs[0].dtype.name, {})
    require(op.kind in functions and len({tensor.dtype for tensor in op.inputs}) == 1, "another operator or type")
    count, function = functions[op.kind]
    return function(*_broadcasting(op, count))


def _select(op: Op) -> Any:
    condition, a, b = _broadcasting(op, 3)
    require(condition.dtype == bool and a.dtype == b.dtype, "other types")
    require(op.kind == "SELECT_V2" or condition.shape in ((), a.shape), "a condition for each row")
    return np.where(condition, a, b)


def _reduce(op: Op) -> Any:
    values = _operands(op, 2)[0]
    require(values.dtype.name in ("int32", "int64") and values.size, "not integers")
    axes = tuple({axis_among(axis, values.ndim) for axis in integers(op.inputs[1])})
    return _REDUCTIONS[op.kind].reduce(values, axes, values.dtype, keepdims=bool(op.attrs.get("keep_dims")))


def _cast(op: Op) -> Any:
    return _broadcasting(op, 1)[0].astype(op.output.dtype) if _is_castable(op) else None


def _is_castable(op: Op) -> bool:
    """C leaves a float beyond an integer's range undefined."""
    values, dtype = op.inputs[0].values, op.output.dtype
    if values.dtype.kind != "f" or dtype.kind not in "iu" or not values.size:
        return True
    return np.iinfo(dtype).min - 1 < float(values.min()) and float(values.max()) < np.iinfo(dtype).max + 1


def _range(op: Op) -> Any:
    dtype = op.output.dtype
    require(dtype.name in _ELEMENTWISE and all(scalar(tensor).dtype == dtype for tensor in op.inputs), "other types")
    start, limit, delta = (values.item() for values in _operands(op, 3))
    require(delta, "a step of 0")
    count = np.ceil(dtype.type(limit - start) / dtype.type(delta)) if dtype.kind == "f" else -((start - limit) // delta)
    require(count == op.output.size, "another output size")
    steps = np.full(op.output.size, delta, dtype)
    steps[0] = start
    return np.cumsum(steps, dtype=dtype)  # the reference adds step by step, which matters for floats


def _broadcast_args(op: Op) -> Any:
    dtype = _operands(op, 2)[0].dtype
    require(op.inputs[1].dtype == dtype, "two types")
    return np.array(_broadcast(*(tuple(integers(tensor)) for tensor in op.inputs)), dtype)


def _dequantize(op: Op) -> Any:
    values, quantization = _broadcasting(op, 1)[0], op.inputs[0].quantization
    if values.dtype == np.float16:
        return values.astype(np.float32)
    if not quantization or values.dtype.name not in ("int8", "uint8", "int16"):
        return None
    along = [-1 if axis == quantization.axis else 1 for axis in range(values.ndim)]
    scales, zero_points = (
        np.array(v, np.float32).reshape(along) for v in (quantization.scales, quantization.zero_points)
    )
    return (values - zero_points) * scales


_OTHERS: dict[str, Callable[[Op], Any]] = {
    "BROADCAST_ARGS": _broadcast_args,
    "CAST": _cast,
    "DEQUANTIZE": _dequantize,
    "RANGE": _range,
    "SELECT": _select,
    "SELECT_V2": _select,
}
