import argparse
from collections.abc import Callable


def register(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    pass
