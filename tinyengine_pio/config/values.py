"""Parsers of single values. Each takes the text as typed, and raises ValueError with what it should have been."""

import difflib
import re
from collections.abc import Callable, Iterable
from fractions import Fraction

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_UNITS = {"k": 1 << 10, "m": 1 << 20}


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The nearest known word as a question, or else all of them."""
    by_folded = {word.casefold(): word for word in known}
    if nearest := difflib.get_close_matches(typed.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[nearest[0]]!r}?"
    return f"choose from {', '.join(by_folded.values())}"


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(suggestion(text, choices))
        return text.lower()

    return parse


def boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError("write true or false")
    return _BOOLEANS[text.lower()]


def byte_count(text: str) -> int:
    spelling, count = text.lower().replace("_", ""), 0
    if scaled := re.fullmatch(r"(\d+(?:\.\d+)?)\s*([km])(?:i?b|bytes?)?", spelling):
        count = int(Fraction(scaled[1]) * _UNITS[scaled[2]])
    elif re.fullmatch(r"0x[0-9a-f]+", spelling):
        count = int(spelling, 16)
    elif plain := re.fullmatch(r"(\d+)\s*(?:b|bytes?)?", spelling):
        count = int(plain[1])
    if count < 1:
        raise ValueError("write a positive number of bytes, such as 30000, 48K or 1M")
    return count


def to_identifier(text: str) -> str:
    return re.sub(r"\W|^(?=\d)|^$", "_", text, flags=re.ASCII)


def identifier(text: str) -> str:
    if text != to_identifier(text):
        example = to_identifier(text) if re.search("[A-Za-z]", text) else "my_model"
        raise ValueError(f"write a C identifier, such as {example!r}")
    return text
