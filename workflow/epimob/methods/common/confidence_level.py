"""The check that every interval's `level` passes."""

from numbers import Real

from epimob.errors import InputError


def check_level(level: float) -> None:
    """Refuse a coverage that is not strictly between 0 and 1, such as a percentage."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
