"""One line that lists every operator that cannot be compiled, and what to change in the conversion."""

from tinyengine_pio.errors import UnsupportedError
from tinyengine_pio.ir.graph import Graph, Op
from tinyengine_pio.ir.kinds import is_control_flow, is_flex
from tinyengine_pio.kernels import portable

CONTROL_FLOW_CURE = (
    "For control flow: give the model a fixed batch size and sequence length before converting, so that an LSTM "
    "becomes one fused operator, or build recurrent layers with unroll=True."
)
FLEX_CURE = (
    "For Flex operators: remove SELECT_TF_OPS from converter.target_spec.supported_ops, and replace the layers that "
    "the converter then names."
)
DYNAMIC_CURE = "For shapes computed at run time: give every input a fixed shape, and avoid operators that size by data."
GENERAL_CURE = "docs/operators.md lists what compiles; a model with full int8 quantisation has the most."
SIZED_BY_DATA = ("WHERE", "UNIQUE", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5", "RANGE")


def refuse_unsupported(graph: Graph) -> None:
    """Whatever compiles at all has a portable kernel, so only those are asked."""
    faults = [(op, *fault) for op in graph.ops if (fault := _fault(op))]
    if len(faults) == 1:
        op, cause, cure = faults[0]
        raise UnsupportedError(f"{op} cannot be compiled: {cause}. {cure}")
    if faults:
        by_cause: dict[str, list[str]] = {}
        for op, cause, _ in faults:
            by_cause.setdefault(cause, []).append(str(op))
        listed = " ".join(f"{', '.join(ops)}: {cause}." for cause, ops in by_cause.items())
        cures = " ".join(dict.fromkeys(cure for _, _, cure in faults))
        raise UnsupportedError(f"{len(faults)} of the model's operators cannot be compiled: {listed} {cures}")


def _fault(op: Op) -> tuple[str, str] | None:
    """The cause and the cure."""
    if is_control_flow(op) or op.kind == "VAR_HANDLE":  # a handle is left only where a loop takes it
        return "belongs to control flow", CONTROL_FLOW_CURE
    if is_flex(op):
        return f"{op.attrs['custom_code']!r} needs TensorFlow itself", FLEX_CURE
    kernels = [kernel for kernel in portable.KERNELS if op.kind in kernel.operators]
    if not kernels:
        if op.kind in SIZED_BY_DATA:
            return "has a shape that depends on its data", DYNAMIC_CURE
        return "is not supported", GENERAL_CURE
    if not all(kernel.objection(op) for kernel in kernels):
        return None
    objection = str(max(kernels, key=lambda kernel: kernel.rules_met(op)).objection(op))
    sizes_are_computed = any(t.dtype.name in ("int32", "int64") and not t.is_constant for t in op.inputs[1:])
    return objection, DYNAMIC_CURE if sizes_are_computed else GENERAL_CURE
