"""Place codes. They are text, but people and spreadsheets spell one code several ways."""

import hashlib
import re
import unicodedata
import zlib

FIPS_WIDTH = 5  # of a US county's code: two digits for the state, then three for the county
_NUMBER = re.compile(r"0*(\d+)(\.0+)?")


def key(code: str) -> str:
    """What spellings of one code share: ``01001``, ``1001`` and ``1001.0``, or ``Doña  Ana`` and ``doña ana``."""
    text = " ".join(unicodedata.normalize("NFKC", code).casefold().replace("’", "'").split())
    return number[1] if (number := _NUMBER.fullmatch(text)) else text


def slug(code: str) -> str:
    """A file name for a code: the code if that is safe on any file system, else letters and a hash."""
    if re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", code):
        return code
    letters = re.sub(r"[^a-z0-9]+", "-", unicodedata.normalize("NFKD", code).lower()).strip("-")[:30]
    return f"{letters or 'place'}_{hashlib.sha256(code.encode()).hexdigest()[:8]}"


def seed_for(seed: int, *labels: object) -> int:
    """A seed that depends on the run's seed and the unit, and on no other unit."""
    return zlib.crc32(" ".join(map(str, (seed, *labels))).encode())
