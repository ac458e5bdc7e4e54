"""What every section of the config shares."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def plain_name(text: str) -> str:
    """A column's name without regard to case, spaces or hyphens: ``New  Cases`` is ``new_cases``."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip(" \t\r\n\ufeff").casefold())


def _quoted(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError(f"a place code must be in quotes; without them YAML read this one as {value!r}")
    return value


def _without_repeats(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


Distinct = AfterValidator(_without_repeats)  # an item listed twice would give its rows twice
Name = Annotated[str, AfterValidator(plain_name)]
Code = Annotated[str, BeforeValidator(_quoted)]
Variants = Annotated[list[Literal["published", "corrected"]], Field(min_length=1), Distinct]


class Section(BaseModel):
    """Unknown keys are refused. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @classmethod
    def taken_from(cls, source: "Section", **others: Any) -> Self:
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
