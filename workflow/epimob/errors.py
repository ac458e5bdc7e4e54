"""The two failures that are not programming errors."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, setting or argument is wrong. The message names the cause and the remedy."""


class CannotFit(ValueError):
    """The input is valid but cannot support the model. A run records the reason and goes on."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Quote items for a message, and count those past the first `most`."""
    quoted = [repr(str(item)) for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest
