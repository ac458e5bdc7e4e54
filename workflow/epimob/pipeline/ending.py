"""Spare a finished run the second or two that Snakemake would take to exit."""

import gc
import threading


def end_promptly() -> None:
    """Cancel the timers that would wake its scheduler, and leave its objects out of the last garbage collection."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()
