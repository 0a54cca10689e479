"""Says on stderr how far a run is, once it has taken a while."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 3.0


class Progress:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def say(self, text: str) -> None:
        if time.monotonic() - self._last >= QUIET_SECONDS:
            print(f"tinyengine: {text}", file=sys.stderr, flush=True)
            self._last = time.monotonic()

    def over(self, records: Sequence[T], task: str) -> Iterator[T]:
        for number, record in enumerate(records, 1):
            self.say(f"{task}: input {number:,} of {len(records):,}")
            yield record
