"""The four verdicts, and the rules that give them.

`data` names any substitute for the paper's data. A difference is not put down to the authors where
that substitute, or a choice that the paper leaves open, could explain it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Claim:
    claim: str
    paper: str
    ours: str
    verdict: str
    reason: str
    rule: str
    data: str


Claims = Iterator[Claim]


def _text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def holds(
    claim: str, paper: float | str, ours: float | str, passed: bool, rule: str, reason: str, data: str = ""
) -> Claim:
    verdict = "reproduced" if passed else "differs"
    return Claim(claim, _text(paper), _text(ours), verdict, "" if passed else reason, rule, data)


def near(claim: str, paper: float, ours: float, tolerance: float, reason: str, data: str = "") -> Claim:
    return holds(claim, paper, ours, abs(ours - paper) <= tolerance, f"within {_text(tolerance)}", reason, data)


def in_all(claim: str, passed: list[bool], reason: str, data: str = "") -> Claim:
    count = len(passed)
    return holds(
        claim, f"{count} of {count}", f"{sum(passed)} of {count}", all(passed), "true in every case", reason, data
    )


def stored(claim: str, paper: float | str, ours: float | str) -> Claim:
    reason = "Read from the authors' stored output, not recomputed."
    return Claim(claim, _text(paper), _text(ours), "authors' output", reason, "never counts as reproduced", "")


def untestable(claim: str, paper: float | str, reason: str) -> Claim:
    return Claim(claim, _text(paper), "", "not testable", reason, "the data cannot be had", "")


def tally(table: pd.DataFrame) -> str:
    counts = (
        table["verdict"]
        .value_counts()
        .reindex(["reproduced", "differs", "authors' output", "not testable"], fill_value=0)
    )
    return (
        "Of {} statements from the papers, {} are reproduced, {} differ, {} could only be read from the authors'"
        " output, and {} cannot be tested. Much of the data is a substitute, so a difference need not be the authors'"
        " error."
    ).format(len(table), *counts)
