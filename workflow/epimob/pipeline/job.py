"""What every script shares: its log and its failure message."""

import gc
import logging
import resource
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from epimob.errors import InputError

OBJECTS_BETWEEN_COLLECTIONS = 200_000  # at Python's 700, collecting takes a quarter of the libraries' import time


@contextmanager
def logged(script: dict[str, Any]) -> Iterator[Any]:
    """Yield the job that Snakemake put among a script's globals, and send its warnings to its log.

    A failure shows its cause and the log's path, and no traceback.
    """
    snakemake = script["snakemake"]
    log = Path(snakemake.log[0])
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(message)s")
        logging.captureWarnings(True)
        yield snakemake
        gc.freeze()  # spares a last collection at exit
        used = resource.getrusage(resource.RUSAGE_SELF)
        megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        logging.warning("Finished in %.1f CPU seconds, with %.0f MB at most.", used.ru_utime + used.ru_stime, megabytes)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError | OSError) else f"A fault in epimob: {error!r}"
        print(f"\nError: {cause}\nLog: {log}\n", file=sys.stderr)
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            file.write(f"{cause}\n" if isinstance(error, InputError) else traceback.format_exc())
        sys.exit(1)
