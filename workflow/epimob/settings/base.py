"""What every section of the config shares."""

import datetime
import re
import unicodedata
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator


def plain_name(text: str) -> str:
    """A column's name without regard to case, spaces or hyphens: ``New  Cases`` is ``new_cases``."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip(" \t\r\n\ufeff").casefold())


def quoted(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError(f"a place code must be in quotes; without them YAML read this one as {value!r}")
    return value


def _without_repeats(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


def _as_meant(value: Any, wanted: Any) -> Any:
    """A lone item as a list, and a number or date as text, wherever the type `wanted` asks for those."""
    origin = get_origin(wanted)
    arguments = get_args(wanted)
    if value is None or wanted == Code:  # YAML reads 01001 as 513, so a code is never made from a number
        return value
    if origin is Annotated:
        return _as_meant(value, arguments[0])
    if origin in (Union, UnionType):
        choices = [choice for choice in arguments if choice is not NoneType]
        return _as_meant(value, choices[0]) if len(choices) == 1 else value
    if origin is list:
        is_one_item = isinstance(value, str | int | float | datetime.date | dict | BaseModel)
        items = [value] if is_one_item else value
        return [_as_meant(item, arguments[0]) for item in items] if isinstance(items, list) else items
    if origin is dict and isinstance(value, dict):
        return {_as_meant(name, arguments[0]): _as_meant(item, arguments[1]) for name, item in value.items()}
    # Not a boolean, whose spelling is lost: YAML reads Norway's NO as false.
    if wanted is str and isinstance(value, int | float | datetime.date) and not isinstance(value, bool):
        return str(value)
    return value


Distinct = AfterValidator(_without_repeats)  # an item listed twice would give its rows twice
Name = Annotated[str, AfterValidator(plain_name)]
Code = Annotated[str, BeforeValidator(quoted)]
Variants = Annotated[list[Literal["published", "corrected"]], Field(min_length=1), Distinct]


class Section(BaseModel):
    """Unknown keys are refused. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_meant(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        is_code = any(getattr(step, "func", None) is quoted for step in field.metadata)
        return value if is_code else _as_meant(value, field.annotation)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @classmethod
    def taken_from(cls, source: Section, **others: Any) -> Self:
        """This section, with `others` and those values of `source` that it has a field for."""
        shared = {name: value for name, value in source if name in cls.model_fields}
        return cls(**shared | others)


class StudySettings(Section):
    """What every study's section has."""

    sources: list[str] = []
    """Public datasets to read, beside your own files. Where two give a value, the later one wins."""

    def variables(self) -> set[str] | None:
        """The variables that the study reads, or None if that depends on the data."""
        return None
