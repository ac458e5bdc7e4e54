"""The check that every interval's `level` passes."""

from epimob.errors import InputError
from epimob.methods.common.arguments import number


def check_level(level: float) -> None:
    """Refuse a coverage that is not strictly between 0 and 1, such as a percentage."""
    if not 0 < number(level, "level") < 1:
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {level}.")
