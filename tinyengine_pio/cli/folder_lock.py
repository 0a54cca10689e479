"""Makes runs that write one folder take turns. The system frees the lock when a process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":
    import time

    _PATIENCE_SECONDS = 30

    def _acquire(folder: Path) -> int:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return os.open(folder / ".tinyengine-lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
            except (FileExistsError, PermissionError):  # the latter while the last holder's file is being deleted
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

else:
    import fcntl
    from contextlib import suppress

    def _acquire(folder: Path) -> int:
        descriptor = os.open(folder, os.O_RDONLY)
        with suppress(OSError):  # some network file systems cannot lock, and a lone run needs no lock
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = _acquire(folder)
    try:
        yield
    finally:
        os.close(descriptor)
