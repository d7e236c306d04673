"""The errors that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Input is refused. The message names the file, the field and the remedy."""


class SolveError(RuntimeError):
    """A solve stopped short of a trustworthy answer.

    Attributes:
        result: The `Result` up to the last good state, where there is one.
    """

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put a file or a field, if there is one, before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}".removeprefix(": ")) from None


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the remedy for an unknown name: its nearest match, or else the choices."""
    known = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), known, n=1):
        return f"did you mean '{known[nearest[0]]}'?"
    return f"choose from {', '.join(known.values())}"
