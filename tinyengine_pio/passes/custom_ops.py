"""Binds custom operators to the C functions that the option `custom_ops` names, or else to kernels of our own."""

from collections.abc import Mapping
from dataclasses import replace

from tinyengine_pio.config.values import suggestion
from tinyengine_pio.errors import OptionError
from tinyengine_pio.ir.graph import Graph, Op
from tinyengine_pio.passes.larq import as_larq


def bind_custom_ops(graph: Graph, functions: Mapping[str, str]) -> Graph:
    """A mapped operator gains the attributes `function`, and `variables`: the operands that it may update."""
    _check_all_used(functions, [op.attrs["custom_code"] for op in graph.ops if op.kind == "CUSTOM"])
    ops = []
    first_callers: dict[str, Op] = {}
    for op in graph.ops:
        if op.kind == "CUSTOM" and (function := functions.get(op.attrs["custom_code"])):
            variables = tuple(position for position, tensor in enumerate(op.operands) if tensor in graph.state)
            op = replace(op, attrs={**op.attrs, "function": function, "variables": variables})
            first = first_callers.setdefault(function, op)
            if _signature(first) != _signature(op):
                raise OptionError(
                    f"custom_ops gives the function {function} two signatures: {_signature(first)} for {first}, and "
                    f"{_signature(op)} for {op}; give the operators different names and functions"
                )
        elif op.kind == "CUSTOM":
            op = as_larq(op)
        ops.append(op)
    return replace(graph, ops=tuple(ops))


def _check_all_used(functions: Mapping[str, str], names: list[str]) -> None:
    for name in functions:
        if name not in names:
            printable = [known if known.isprintable() else ascii(known) for known in names]
            cure = suggestion(name, printable) if names else "it has none, so remove the entry"
            raise OptionError(
                f"custom_ops maps {name!r}, which is no custom operator of this model; {cure} "
                "(with several models, put each mapping under models.STEM.custom_ops)"
            )


def _signature(op: Op) -> str:
    inputs = [
        f"{'variable ' * (position in op.attrs['variables'])}{tensor.dtype.name if tensor else 'absent'}"
        for position, tensor in enumerate(op.operands)
    ]
    return f"({', '.join(inputs)}) -> ({', '.join(tensor.dtype.name for tensor in op.outputs)})"
