"""Lowers resource variables to state tensors, and copies from and to them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tinyengine_pio.errors import UnsupportedError
from tinyengine_pio.frontend.schema import damaged
from tinyengine_pio.ir.graph import Array, Graph, Op, Tensor, quoted

_Name = tuple[str, str]  # a variable's container and shared name
_ACCESSES = ("READ_VARIABLE", "ASSIGN_VARIABLE")
_OPERANDS_AND_RESULTS = {"VAR_HANDLE": (0, 1), "READ_VARIABLE": (1, 1), "ASSIGN_VARIABLE": (2, 0)}


def lower_variables(graph: Graph, initialiser: Sequence[Op]) -> Graph:
    """`initialiser` holds the operators that CALL_ONCE runs. They give the variables' power-up values."""
    names = _handles([*initialiser, *graph.ops])
    accesses = {op: names[op.inputs[0]] for op in graph.ops if op.kind in _ACCESSES and op.inputs[0] in names}
    homes, state = _power_up(initialiser, names), dict(graph.state)
    for op, name in accesses.items():
        if op.kind == "ASSIGN_VARIABLE" and homes.get(name) not in state:
            # A variable that only the initialiser assigns stays a constant, which takes no RAM.
            first = homes.get(name, op.inputs[1])
            values = first.values if name in homes else _zeros(first)
            homes[name] = Tensor(name[1], first.shape, first.dtype, first.quantization)
            state[homes[name]] = values
    passed_on = {tensor for op in graph.ops if op not in accesses for tensor in op.inputs}.union(graph.outputs)
    ops = []
    for op in graph.ops:
        if op in accesses and accesses[op] in homes:
            ops.append(_copy(op, homes[accesses[op]]))
        elif op.kind != "CALL_ONCE" and (op.kind != "VAR_HANDLE" or op.output in passed_on):
            ops.append(op)  # what is left of variables here has no kernel, and is refused with the rest
    return replace(graph, ops=tuple(ops), state=state)


def check_initialised_first(ops: Iterable[Op]) -> None:
    """Power-up values can stand for CALL_ONCE only if nothing touches a variable before it."""
    touched = False
    for op in ops:
        if op.kind == "CALL_ONCE" and touched:
            raise UnsupportedError(f"{op} comes after a variable's first use; convert the model again")
        touched = touched or op.kind in _ACCESSES


def _handles(ops: Sequence[Op]) -> dict[Tensor, _Name]:
    for op in ops:
        counts = _OPERANDS_AND_RESULTS.get(op.kind)
        if counts and (counts != (len(op.operands), len(op.outputs)) or None in op.operands):
            raise damaged(f"{op} has {len(op.inputs)} inputs and {len(op.outputs)} outputs")
    return {op.output: (op.attrs["container"], op.attrs["shared_name"]) for op in ops if op.kind == "VAR_HANDLE"}


def _zeros(tensor: Tensor) -> Array:
    return np.broadcast_to(np.array(tensor.zero_point, tensor.dtype), tensor.shape)


def _copy(op: Op, home: Tensor) -> Op:
    is_read = op.kind == "READ_VARIABLE"
    value = op.output if is_read else op.inputs[1]
    if (value.dtype, value.size) != (home.dtype, home.size):
        raise UnsupportedError(
            f"{op} uses a variable of {home.dtype}{list(home.shape)} as "
            f"{value.dtype}{list(value.shape)}; give each variable one fixed type and shape"
        )
    source, result = (home, value) if is_read else (value, home)
    return Op("RESHAPE", (source,), (result,), op.index)


def _power_up(initialiser: Sequence[Op], names: dict[Tensor, _Name]) -> dict[_Name, Tensor]:
    """The constant that the initialiser leaves in each variable."""
    assigned: dict[_Name, Tensor] = {}
    computed: dict[Tensor, Tensor] = {}
    for op in initialiser:
        inputs = [computed.get(tensor, tensor) for tensor in op.inputs]
        if op.kind == "ASSIGN_VARIABLE" and inputs[0] in names and inputs[1].is_constant:
            assigned[names[inputs[0]]] = inputs[1]
        elif (values := _evaluate(op, inputs)) is not None:
            computed[op.output] = replace(op.output, data=values)
        elif op.kind != "VAR_HANDLE":
            raise UnsupportedError(
                f"operator {op.index} (CALL_ONCE) runs {quoted(op.attrs.get('custom_code', op.kind))}, which cannot be "
                "computed at compile time; initialise variables with constants, and use no lookup tables"
            )
    return assigned


def _evaluate(op: Op, inputs: Sequence[Tensor]) -> Array | None:
    """The result of an operator with which converters abbreviate a constant; None for any other."""
    if len(op.outputs) != 1 or not inputs or not all(tensor.is_constant for tensor in inputs):
        return None
    source, result = inputs[-1 if op.kind == "FILL" else 0], op.output
    if op.kind in ("FILL", "BROADCAST_TO") and (source.size, source.dtype) == (1, result.dtype):
        return np.broadcast_to(source.values.reshape(()), result.shape)
    if op.kind == "RESHAPE" and (source.size, source.dtype) == (result.size, result.dtype):
        return source.values.reshape(result.shape)
    if op.kind == "DEQUANTIZE" and source.shape == result.shape and result.dtype == np.float32:
        if source.dtype == np.float16:
            return source.values.astype(np.float32)
        if source.quantization and len(source.quantization.scales) == 1:
            return ((source.values.astype(np.float64) - source.zero_point) * source.scale).astype(np.float32)
    return None
