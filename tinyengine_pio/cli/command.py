"""Picks the subcommand, and turns refusals into a message and an exit status."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from tinyengine_pio.bundle import VERSION
from tinyengine_pio.cli import compile_command, profile_command, report_command, validate_command
from tinyengine_pio.errors import OptionError, Refusal

_REFUSED = 1
_INTERRUPTED = 130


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
    except Refusal as refusal:
        print(f"tinyengine: error: {refusal}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
