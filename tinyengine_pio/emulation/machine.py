"""What an emulator offers."""

from typing import Protocol


class Crash(Exception):
    """The code faulted or never returned. The message completes a sentence about it."""


class Machine(Protocol):
    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, data: bytes) -> None: ...

    def call(self, function: str, seconds: float) -> int:
        """Runs an `int function(void)` for at most that long."""
