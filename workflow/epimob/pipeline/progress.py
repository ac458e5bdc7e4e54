"""A line of progress every few seconds, in place of Snakemake's paragraph for each job."""

import logging
import time

SECONDS_BETWEEN_LINES = 10
ROUTINE_EVENTS = {"job_info", "group_info", "job_started", "job_finished", "run_info"}
ROUTINE_LINES = ("Select jobs", "DAG of jobs will", "Updating checkpoint", "Activating conda")


class Brief(logging.Filter):
    """Errors and warnings always pass."""

    last_line = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        event = str(getattr(record, "event", ""))
        if event == "progress":
            if due := time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
                self.last_line = time.monotonic()
            return due or getattr(record, "done", 0) == getattr(record, "total", 0)
        return event not in ROUTINE_EVENTS and not str(record.msg).startswith(ROUTINE_LINES)


def keep_brief(logger: logging.Logger) -> None:
    """Filter the terminal only. Snakemake's own log file keeps every line."""
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(Brief())
