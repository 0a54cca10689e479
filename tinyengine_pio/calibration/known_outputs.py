"""What a compiled model must give: by the compiler's own evaluator, or else by tflite-micro."""

from collections.abc import Sequence

from tinyengine_pio.calibration.evaluator import Evaluator
from tinyengine_pio.calibration.micro import MICRO, NoAnswer, run_micro
from tinyengine_pio.calibration.real_values import converted
from tinyengine_pio.calibration.records import Record
from tinyengine_pio.config.options import ModelOptions
from tinyengine_pio.errors import OptionError
from tinyengine_pio.ir.graph import Array, Graph, Tensor
from tinyengine_pio.kernels.winograd.int8.units import KIND as INT8_WINOGRAD

_EXACT_IN_FLOAT = ("QUANTIZE", "DEQUANTIZE", "RESHAPE")


def known_outputs(graph: Graph, original: Graph, options: ModelOptions, records: Sequence[Record]) -> list[Record]:
    """The outputs of `graph` for each record, each from power-up. `original` is the graph before the passes."""
    evaluator = Evaluator(graph)
    obstacle = next(filter(None, map(evaluator.obstacle, graph.outputs)), None)
    if not obstacle:
        runs = (next(evaluator.run([record])) for record in records)
        return [tuple(values[tensor] for tensor in graph.outputs) for values in runs]
    try:
        _check_agrees(original, graph, options)
        given = [_converted(record, graph.inputs, original.inputs) for record in records]
        results = run_micro(options.path, original, original.outputs, given)
    except NoAnswer as reason:
        cause = f"the compiler cannot evaluate {obstacle}, and {reason}"
        raise OptionError(f"self_test needs a known output, but {cause}") from None
    return [_converted(result, original.outputs, graph.outputs) for result in results]


def _converted(record: Sequence[Array], sources: Sequence[Tensor], results: Sequence[Tensor]) -> Record:
    return tuple(converted(*each) for each in zip(record, sources, results, strict=True))


def _check_agrees(original: Graph, compiled: Graph, options: ModelOptions) -> None:
    if options.requantize != "exact" or any(op.kind == INT8_WINOGRAD for op in compiled.ops):
        raise NoAnswer(f"{MICRO} does not compute what a lossy option does")
    theirs, ours = (*original.inputs, *original.outputs), (*compiled.inputs, *compiled.outputs)
    if not all(map(_holds_the_same, theirs, ours)):
        raise NoAnswer(f"{MICRO} has other inputs or outputs than the options give")
    rounds = any(op.output.dtype.kind == "f" and op.kind not in _EXACT_IN_FLOAT for op in compiled.ops)
    if rounds and any(tensor.dtype.kind != "f" for tensor in compiled.outputs):
        raise NoAnswer(f"{MICRO} may round this model's floats to other integers")


def _holds_the_same(theirs: Tensor, ours: Tensor) -> bool:
    if theirs.dtype == ours.dtype or theirs.dtype.kind == "f":
        return True
    if not (theirs.quantization and ours.quantization):
        return False
    return (theirs.dtype.name, theirs.scale, theirs.zero_point) == ("uint8", ours.scale, ours.zero_point + 128)
