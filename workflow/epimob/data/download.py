"""Fetch a pinned file from its address, or from the mirror that ``EPIMOB_MIRROR`` names."""

import hashlib
import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from epimob.data.sources import Source
from epimob.errors import InputError
from epimob.files import replacing, sha256

ORIGIN = "https://raw.githubusercontent.com"
PASSING_STATUSES = {408, 429, 500, 502, 503, 504}  # timeouts, rate limits and servers' faults, which are worth a retry
CHUNK_BYTES = 65_536
SECONDS_BETWEEN_REPORTS = 5


@dataclass(frozen=True)
class Patience:
    """How long to wait for a connection or the next bytes, and how often to try."""

    timeout: float = 30
    attempts: int = 4
    first_wait: float = 1
    longest_wait: float = 60

    def wait(self, state: RetryCallState) -> float:
        """Double the wait each time, or wait as long as the server asks."""
        error = state.outcome.exception() if state.outcome else None
        response = getattr(error, "response", None)
        asked = "" if response is None else response.headers.get("Retry-After", "")
        doubled = self.first_wait * 2 ** (state.attempt_number - 1)
        seconds = int(asked) if asked.isdigit() else doubled
        return min(seconds, self.longest_wait)


class WrongBytes(Exception):
    """The file is not the one that was pinned."""


def verified(path: Path, checksum: str) -> bool:
    kind, digest = checksum.split(":")
    if not path.is_file():
        return False
    if kind == "sha256":
        return sha256(path) == digest
    git_header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(git_header)).hexdigest() == digest


def fetch(source: Source, patience: Patience = Patience()) -> Path:
    """The verified local copy of `source`, fetched if it is absent or damaged."""
    if verified(source.path, source.checksum):
        return source.path
    location = _location(source)
    try:
        with replacing(source.path) as partial:
            _copy(location, partial, patience)
            if not verified(partial, source.checksum):
                raise WrongBytes("its checksum is not the one in config/sources.tsv")
    except (requests.RequestException, FileNotFoundError, NotADirectoryError, WrongBytes) as error:
        raise InputError(
            f"Cannot get source {source.dataset!r} ({source.publisher}) from {location}: {_cause(error)}.\n"
            f"Try again with a network, or set EPIMOB_MIRROR to a folder or URL that mirrors {ORIGIN}. "
            "`make example` runs on simulated data, with no network."
        ) from None
    return source.path


def _is_remote(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _location(source: Source) -> str:
    """The file's address, or its address or path in the mirror."""
    base = (os.environ.get("EPIMOB_MIRROR") or ORIGIN).rstrip("/")
    tail = source.address.removeprefix(ORIGIN)
    if _is_remote(base):
        return base + tail
    return base.removeprefix("file://") + unquote(tail)


def _copy(location: str, path: Path, patience: Patience) -> None:
    if not _is_remote(location):
        shutil.copyfile(Path(location).expanduser(), path)
        return
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        wait=patience.wait,
        stop=stop_after_attempt(patience.attempts),
        reraise=True,
    )
    retrying(_stream, location, path, patience.timeout)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return f"the secure connection failed ({error}). REQUESTS_CA_BUNDLE can name your network's own certificate"
    if isinstance(error, requests.exceptions.ProxyError):
        return f"the proxy failed ({error})"
    if isinstance(error, requests.ConnectionError):
        return f"no connection ({error})"
    return str(error)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code in PASSING_STATUSES
    return isinstance(error, requests.RequestException) and not isinstance(error, requests.exceptions.SSLError)


def _stream(address: str, path: Path, timeout: float) -> None:
    name = unquote(address.rsplit("/", 1)[1])
    with requests.get(address, stream=True, timeout=timeout) as response, path.open("wb") as file:
        response.raise_for_status()
        reported = time.monotonic()
        for chunk in response.iter_content(CHUNK_BYTES):
            file.write(chunk)
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                print(f"{name}: {file.tell() / 1e6:.1f} MB so far", file=sys.stderr)
