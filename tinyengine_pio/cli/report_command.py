"""`tinyengine report`: what models would cost, with no toolchain and no board."""

import argparse
from collections.abc import Callable
from pathlib import Path

from tinyengine_pio.cli.build_arguments import add_build_arguments, read_build_arguments
from tinyengine_pio.errors import OptionError


def register(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser("report", help="show each layer's RAM, flash and estimated time", allow_abbrev=False)
    parser.set_defaults(run=run)
    add_build_arguments(parser, default_cpu="cortex-m4")
    parser.add_argument("--json", action="store_true", help="print report.json instead of the table")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page with charts")


def run(arguments: argparse.Namespace) -> None:
    options, target, board = read_build_arguments(arguments)

    # Slow to import, and not needed for help or a wrong option.
    from tinyengine_pio.compiler import compile_models
    from tinyengine_pio.reporting.page import html_page
    from tinyengine_pio.reporting.terminal import table_lines

    build = compile_models(options, target, board)
    if arguments.html:
        page = html_page(build.report, [model.plan for model in build.models], build.planners, board.clock_hz)
        _write_page(arguments.html, page, [*arguments.models, *options.files])
    if arguments.json:
        print(build.files["report.json"], end="")
    else:
        print("\n".join(table_lines(build.report, target, board.clock_hz)))


def _write_page(path: Path, page: str, inputs: list[Path]) -> None:
    try:
        if path.exists() and any(path.samefile(source) for source in inputs):
            raise OptionError(f"--html would overwrite {path}, which the build reads; name another file")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None
