"""What every script shares: where it runs, its log and its failure message."""

import atexit
import gc
import logging
import resource
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from epimob.errors import InputError
from epimob.pipeline import workers

OBJECTS_BETWEEN_COLLECTIONS = 200_000  # at Python's 700, collecting takes a quarter of the libraries' import time

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
atexit.register(gc.freeze)  # spares a last collection


@contextmanager
def as_job(script: dict[str, Any]) -> Iterator[Any]:
    """Yield the job that Snakemake put among a script's globals, and send its warnings to its log.

    If a worker is free, the script runs there, and this process ends without entering the block. A script therefore
    has its other imports inside the block. A failure shows its cause and the log's path, and no traceback.
    """
    snakemake = script["snakemake"]
    log = Path(snakemake.log[0])
    try:
        status = workers.hand_over(script["__file__"], snakemake)
        if status is not None:
            sys.exit(status)
        started = time.process_time()
        _start_log(log)
        yield snakemake
        seconds = time.process_time() - started
        logging.warning("Finished in %.1f CPU seconds. Its process has held %.0f MB at most.", seconds, _peak_memory())
    except Exception as error:
        cause = str(error) if isinstance(error, InputError | OSError) else f"A fault in epimob: {error!r}"
        print(f"\nError: {cause}\nLog: {log}\n", file=sys.stderr, flush=True)
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            file.write(f"{cause}\n" if isinstance(error, InputError) else traceback.format_exc())
        sys.exit(1)


def _start_log(log: Path) -> None:
    logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(message)s", force=True)
    logging.captureWarnings(True)
    warnings.simplefilter("default", append=True)  # forgets which warnings a worker's earlier jobs gave


def _peak_memory() -> float:
    """In megabytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
