"""Hashes that make a rule rerun when the code behind it changes, and only then."""

import hashlib
import re
from functools import cache
from pathlib import Path

from epimob.paths import PACKAGE, PROJECT

_IMPORT = re.compile(r"^\s*from (epimob[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LAZY_REFERENCE = re.compile(r'"(epimob[\w.]*):\w+"')
DIGITS = 16


def _path(name: str) -> Path:
    """The file of ``epimob.module`` or ``epimob.module:function``. A name with a slash is a file of the package."""
    if "/" in name:
        return PACKAGE / name
    _, *folders = name.partition(":")[0].split(".")
    return PACKAGE.joinpath(*folders).with_suffix(".py")


@cache
def _dependencies(path: Path) -> frozenset[Path]:
    """The package's modules that a file imports, at its top or within a function, or names for later loading."""
    if path.suffix != ".py":
        return frozenset()
    source = path.read_text(encoding="utf-8")
    modules = _LAZY_REFERENCE.findall(source)
    for parent, imported in _IMPORT.findall(source):
        modules.append(parent)
        modules += [f"{parent}.{name}" for name in re.findall(r"\w+", imported)]
    return frozenset(path for path in map(_path, modules) if path.is_file())


def closure(*names: str) -> set[Path]:
    """The files of the named code, and of all that it depends on."""
    files: set[Path] = set()
    waiting = [_path(name) for name in names]
    while waiting:
        path = waiting.pop()
        files.add(path)
        waiting += _dependencies(path) - files
    return files


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:DIGITS]


@cache
def pins() -> str:
    return digest((PROJECT / "envs" / "requirements.txt").read_text(encoding="utf-8"))


@cache
def code(*names: str) -> str:
    """A hash of the named code's closure, and of the versions that its libraries are pinned to."""
    return digest(pins(), *names, *(path.read_text(encoding="utf-8") for path in sorted(closure(*names))))
