"""Hashes that make a rule rerun when the code behind it changes, and only then."""

import hashlib
import re
from functools import cache
from pathlib import Path

from epimob.paths import PACKAGE

_IMPORT = re.compile(r"^\s*from epimob([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _path(module: str) -> Path:
    return PACKAGE.joinpath(*module.strip(".").split(".")).with_suffix(".py")


@cache
def _imports(path: Path) -> frozenset[Path]:
    """The package's modules that a file imports, at its top or within a function."""
    found = _IMPORT.findall(path.read_text(encoding="utf-8")) if path.suffix == ".py" else []
    names = [
        name for parent, items in found for name in (parent, *(f"{parent}.{n}" for n in re.findall(r"\w+", items)))
    ]
    return frozenset(_path(name) for name in names if name and _path(name).is_file())


def closure(*modules: str) -> set[Path]:
    """The files of the modules, named from the package down, and of all that they import."""
    files, waiting = set(), [PACKAGE / module if "/" in module else _path(module) for module in modules]
    while waiting:
        files.add(path := waiting.pop())
        waiting += _imports(path) - files
    return files


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def code(*modules: str) -> str:
    """A hash of the modules' closure. A name with a slash is a file of the package, such as a template."""
    return digest(*(path.read_text(encoding="utf-8") for path in sorted(closure(*modules))))
