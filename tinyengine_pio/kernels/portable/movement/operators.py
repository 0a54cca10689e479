"""The table of operators that only move elements, and the rules that make each one's boxes safe to copy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tinyengine_pio.ir.graph import Op
from tinyengine_pio.kernels import rules
from tinyengine_pio.kernels.candidate import Rule
from tinyengine_pio.kernels.portable.movement import bordering, joining, selecting, shaping
from tinyengine_pio.kernels.portable.movement.arguments import Malformed
from tinyengine_pio.kernels.portable.movement.boxes import Movement


def many_inputs(op: Op) -> str | None:
    """Any number of inputs and 1 output."""
    if not op.operands or len(op.outputs) != 1:
        return f"it has {len(op.operands)} inputs and {len(op.outputs)} outputs"
    return "an input is absent" if None in op.operands else None


def many_outputs(inputs: int) -> Rule:
    @rules.stating(f"{inputs} input{'s' * (inputs > 1)} and any number of outputs.")
    def rule(op: Op) -> str | None:
        if len(op.operands) != inputs or not op.outputs:
            return f"it has {len(op.operands)} inputs and {len(op.outputs)} outputs"
        return "an input is absent" if None in op.operands else None

    return rule


def addressable(op: Op) -> str | None:
    """Outputs that are not empty, and tensors smaller than 1 GB."""
    for tensor in (*op.inputs, *op.outputs):
        if min(tensor.shape, default=1) < (0 if tensor.is_constant else 1) or tensor.nbytes >= rules.MAX_OFFSET:
            return f"{tensor} has shape {tensor.shape}"
    return None


@dataclass(frozen=True)
class Mover:
    plan: Callable[[Op], Movement]
    arity: Rule
    moved: range = range(1)  # the operands that hold elements, not arguments

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        def one_type(op: Op) -> str | None:
            """Values of any one type."""
            moved = [tensor for i, tensor in enumerate(op.operands) if tensor and i in self.moved]
            names = sorted({tensor.dtype.name for tensor in (*moved, *op.outputs)})
            return f"it mixes {' and '.join(names)}" if len(names) > 1 else None

        @rules.stating(self.plan.__doc__ or "")
        def valid_arguments(op: Op) -> str | None:
            try:
                self.plan(op)
            except Malformed as fault:
                return str(fault)
            return None

        def implied_shapes(op: Op) -> str | None:
            """Outputs of the shape that the inputs imply."""
            for result, shape in zip(op.outputs, self.plan(op).shapes, strict=True):
                if (result.shape or (1,)) != (shape or (1,)):  # converters write a scalar either way
                    return f"the output has shape {result.shape}, not {shape[:9]}"
            return None

        return self.arity, one_type, addressable, valid_arguments, implied_shapes


_ALL = range(2**31)
MOVERS = {
    "BATCH_TO_SPACE_ND": Mover(bordering.batch_to_space, rules.operands(3)),
    "BROADCAST_TO": Mover(shaping.broadcast_to, rules.operands(2)),
    "CONCATENATION": Mover(joining.concatenation, many_inputs, _ALL),
    "DEPTH_TO_SPACE": Mover(shaping.depth_to_space, rules.operands(1)),
    "EXPAND_DIMS": Mover(shaping.expand_dims, rules.operands(2)),
    "FILL": Mover(shaping.fill, rules.operands(2), range(1, 2)),
    "GATHER": Mover(selecting.gather, rules.operands(2)),
    "MIRROR_PAD": Mover(bordering.mirror_pad, rules.operands(2)),
    "PACK": Mover(joining.pack, many_inputs, _ALL),
    "PAD": Mover(bordering.pad, rules.operands(2, optional=1), range(0, 3, 2)),
    "PADV2": Mover(bordering.pad, rules.operands(2, optional=1), range(0, 3, 2)),
    "RESHAPE": Mover(shaping.reshape, rules.operands(1, optional=1)),
    "REVERSE_V2": Mover(shaping.reverse, rules.operands(2)),
    "SLICE": Mover(selecting.slice_, rules.operands(3)),
    "SPACE_TO_BATCH_ND": Mover(bordering.space_to_batch, rules.operands(3)),
    "SPACE_TO_DEPTH": Mover(shaping.space_to_depth, rules.operands(1)),
    "SPLIT": Mover(joining.split, many_outputs(2), range(1, 2)),
    "SPLIT_V": Mover(joining.split_v, many_outputs(3)),
    "SQUEEZE": Mover(shaping.squeeze, rules.operands(1)),
    "STRIDED_SLICE": Mover(selecting.strided_slice, rules.operands(4)),
    "TILE": Mover(shaping.tile, rules.operands(2)),
    "TRANSPOSE": Mover(shaping.transpose, rules.operands(2)),
    "UNPACK": Mover(joining.unpack, many_outputs(1)),
    "ZEROS_LIKE": Mover(shaping.zeros_like, rules.operands(1)),
}


def movement_of(op: Op, any_output_shape: bool = False) -> Movement | None:
    """What the operator does, if it only moves elements and is well formed."""
    mover = MOVERS.get(op.kind)
    if not mover or any(rule(op) for rule in (mover.rules[:-1] if any_output_shape else mover.rules)):
        return None
    return mover.plan(op)
