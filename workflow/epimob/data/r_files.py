"""Tables that were saved from R."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import rdata


def read_rds(files: list[Path], name: str, repeats_names: bool = False) -> Any:
    """The object in the file whose name holds `name`. With `repeats_names`, a list is read by position."""
    path = next(file for file in files if name in file.name)
    parsed = rdata.parser.parse_file(path, extension=".rds")
    if repeats_names:  # converted to a dict, such a list would keep only its last item
        parsed.object.attributes = None
        parsed.object.info.attributes = False
    with warnings.catch_warnings(action="ignore"):  # about R classes that stay plain numbers
        return rdata.conversion.convert(parsed, default_encoding="latin1")


def r_dates(days_since_1970: Any) -> Any:
    return pd.to_datetime(days_since_1970, unit="D")
