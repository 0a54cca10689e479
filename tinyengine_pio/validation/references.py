"""What a model's tensors should hold: according to tflite-micro, or else to `backend: reference`."""

import importlib.util
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tinyengine_pio.calibration.records import Record
from tinyengine_pio.config.options import BuildOptions, ModelOptions
from tinyengine_pio.errors import Refusal
from tinyengine_pio.frontend import Model
from tinyengine_pio.ir.graph import Tensor
from tinyengine_pio.targets import Target
from tinyengine_pio.validation.emulated import Values, build_showing, run_build
from tinyengine_pio.validation.micro_faults import is_wrong_in_micro
from tinyengine_pio.validation.progress import Progress

MICRO, PORTABLE = "tflite-micro", "backend: reference"
_SPARE_ARENA_BYTES = 16 << 20


class Unavailable(Refusal):
    """tflite-micro gives no answer, or one that is known to be wrong."""


class Reference:
    """`choice` is a value of --reference. With "auto", the first question settles which one answers."""

    def __init__(self, model: Model, options: ModelOptions, target: Target, choice: str, progress: Progress) -> None:
        self._model, self._options, self._target, self._progress = model, options, target, progress
        self._may_fall_back = choice == "auto"
        self.name = PORTABLE if choice == "reference" else MICRO
        self.reason: str | None = None  # for falling back

    def values(self, tensors: Sequence[Tensor], records: Sequence[Record], reset: bool) -> Values:
        may_fall_back, self._may_fall_back = self._may_fall_back, False
        if self.name == MICRO:
            try:
                return self._from_micro(tensors, records, reset)
            except Unavailable as cause:
                if not may_fall_back:
                    raise
                self.name, self.reason = PORTABLE, str(cause)
        return self._from_portable(tensors, records, reset)

    def _from_portable(self, tensors: Sequence[Tensor], records: Sequence[Record], reset: bool) -> Values:
        own = self._options
        options = ModelOptions(own.path, own.name, backend="reference", custom_ops=own.custom_ops)
        self._progress.say(f"{own.name}: compiling the reference")
        build = build_showing(self._model, tensors, options, BuildOptions(()), self._target)
        counted = self._progress.over(records, f"{own.name}: running the reference")
        return run_build(build, build.models[0], self._model.graph.inputs, counted, reset)

    def _from_micro(self, tensors: Sequence[Tensor], records: Sequence[Record], reset: bool) -> Values:
        if importlib.util.find_spec("tflite_micro") is None:
            raise Unavailable(f"{MICRO} is not installed")
        graph = self._model.graph
        if wrong := next(filter(is_wrong_in_micro, graph.ops), None):
            raise Unavailable(f"{MICRO} is known to compute {wrong} wrongly")
        self._progress.say(f"{self._options.name}: running {MICRO}")
        arena_bytes = _SPARE_ARENA_BYTES + 2 * sum(tensor.nbytes for tensor in (*graph.inputs, *graph.producers))
        indices = [tensor.index for tensor in tensors]
        with tempfile.TemporaryDirectory(prefix="tinyengine-") as folder:
            request, reply = Path(folder, "request"), Path(folder, "reply")
            given = [[array.copy() for array in record] for record in records]  # contiguous
            request.write_bytes(pickle.dumps((str(self._options.path), arena_bytes, given, reset, indices)))
            command = [sys.executable, str(Path(__file__).with_name("micro_process.py")), str(request), str(reply)]
            result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
            if result.returncode != 0:
                raise Unavailable(f"{MICRO} cannot run this model: {_complaint(result.stderr, result.returncode)}")
            values: Values = pickle.loads(reply.read_bytes())
        return values


def _complaint(stderr: str, status: int) -> str:
    """Its C code names the cause before Python's traceback does."""
    lines = stderr.strip().splitlines()
    if not lines:
        return f"it ended with status {status}"
    return lines[-1] if lines[0].startswith("Traceback") else lines[0].strip()
