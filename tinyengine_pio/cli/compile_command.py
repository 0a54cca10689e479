"""`tinyengine compile`: models in, a folder of sources out."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tinyengine_pio.cli.output_folder import write_folder
from tinyengine_pio.cli.summary import summary_lines
from tinyengine_pio.config import load_options
from tinyengine_pio.config.values import byte_count, one_of
from tinyengine_pio.errors import OptionError
from tinyengine_pio.targets import TARGETS, Board

T = TypeVar("T")


def register(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser("compile", help="write C and assembly for models into a folder", allow_abbrev=False)
    parser.set_defaults(run=run)
    add, size = parser.add_argument, _argument(byte_count)
    add("models", nargs="+", type=Path, metavar="MODEL", help="a .tflite file")
    add("--cpu", required=True, type=_argument(one_of(*TARGETS)), help=", ".join(TARGETS))
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder for the sources and report.json")
    add("--config", type=Path, metavar="FILE", help="options in YAML")
    add("--set", action="append", default=[], dest="settings", metavar="KEY=VALUE", help="an option, over the file's")
    add("--board-ram", type=size, metavar="BYTES", help="the board's RAM, from which the default budget follows")
    add("--board-flash", type=size, metavar="BYTES", help="the board's flash, likewise")
    add("--list-inputs", type=Path, metavar="FILE", help="write the path of each file that was read, one a line")
    add("--clock-hz", type=_argument(_hertz), metavar="HZ", help="the core's clock, for the estimate of time")


def run(arguments: argparse.Namespace) -> None:
    options = load_options(arguments.models, arguments.config, arguments.settings)
    target = TARGETS[arguments.cpu]
    board = Board(arguments.board_ram, arguments.board_flash, arguments.clock_hz)

    from tinyengine_pio.compiler import compile_models  # slow to import, and not needed for help or a wrong option

    build = compile_models(options, target, board)
    if arguments.list_inputs:
        _write_inputs(arguments.list_inputs, [*arguments.models, *options.files])
    write_folder(arguments.output, build.files)
    print("\n".join(summary_lines(build.report, target, board.clock_hz)))


def _write_inputs(listing: Path, paths: list[Path]) -> None:
    try:
        listing.write_text("".join(f"{path.resolve()}\n" for path in paths), encoding="utf-8")
    except OSError as error:
        raise OptionError(f"cannot write {listing}: {error.strerror}") from None


def _hertz(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ValueError("write a positive whole number, such as 168000000")
    return int(text)


def _argument(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Keeps a parser's advice, which argparse drops from a ValueError."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"cannot be {text!r}; {error}") from None

    return convert
