"""Picks the subcommand, and turns refusals into a message and an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from tinyengine_pio.bundle import VERSION
from tinyengine_pio.cli import compile_command, profile_command, report_command, validate_command
from tinyengine_pio.errors import OptionError, Refusal

_REFUSED = 1
_INTERRUPTED = 130
_READER_LEFT = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # notes quote tensors' names, which a console may lack
    parser = _Parser(prog="tinyengine", description="Compiles TensorFlow Lite models into Cortex-M code.")
    parser.add_argument("--version", action="version", version=f"tinyengine {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (compile_command, report_command, validate_command, profile_command):
        command.register(commands.add_parser)
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except Refusal as refusal:
        print(f"tinyengine: error: {refusal}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        return _READER_LEFT
    return 0
