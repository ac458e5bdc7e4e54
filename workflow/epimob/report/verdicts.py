"""The verdicts on the papers' statements, and the rules that give them. docs/verdicts.md explains them.

Each rule treats a near miss and a near pass alike, as inconclusive.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

REPRODUCED = "reproduced"
DIFFERS = "differs"
INCONCLUSIVE = "inconclusive"
DEPENDS = "depends on our choice"
STORED = "authors' output"
NOT_TESTABLE = "not testable"
VERDICTS = (REPRODUCED, DEPENDS, INCONCLUSIVE, DIFFERS, STORED, NOT_TESTABLE)

MAIN = "main finding"
SUPPORTING = "supporting number"
DATA_CHECK = "data check"

SHARES = {"most": 0.5, "almost all": 0.8}
CLEARLY_OFF = 2  # tolerances
CLOSE_TO_A_LIMIT = 0.1  # as a share of it


@dataclass(frozen=True)
class Score:
    """`measure` is our value as a number, in `unit`, by which the scores under several choices are ranged."""

    paper: str
    ours: str
    verdict: str
    rule: str
    measure: float = math.nan
    unit: str = ""


@dataclass(frozen=True)
class Claim:
    """`reason` is computed from the tables. `possible_cause` is a guess, and `data` names any substitute."""

    role: str
    text: str
    score: Score
    reason: str = ""
    possible_cause: str = ""
    data: str = ""

    def row(self) -> dict[str, str]:
        score = self.score
        is_unexplained = bool(self.possible_cause) and score.verdict in (DIFFERS, INCONCLUSIVE)
        return {
            "claim": self.text,
            "role": self.role,
            "paper": score.paper,
            "ours": score.ours,
            "verdict": score.verdict,
            "reason": self.reason,
            "possible_cause": f"Possibly, {self.possible_cause}." if is_unexplained else "",
            "rule": score.rule,
            "data": self.data,
        }


Claims = Iterator[Claim]


def near(paper: float, ours: float, tolerance: float) -> Score:
    distance = abs(ours - paper)
    verdict = _verdict(distance <= tolerance, distance > CLEARLY_OFF * tolerance)
    rule = f"within {_text(tolerance)}; differs beyond {_text(CLEARLY_OFF * tolerance)}"
    return Score(_text(paper), _text(ours), verdict, rule, ours)


def beyond(limit: float, ours: float, side: str) -> Score:
    """Whether a value is "over" or "under" a limit."""
    excess = {"over": ours - limit, "under": limit - ours}[side]
    margin = CLOSE_TO_A_LIMIT * abs(limit)
    rule = f"{side} {_text(limit)}, by over {CLOSE_TO_A_LIMIT:.0%} either way"
    return Score(f"{side} {_text(limit)}", _text(ours), _verdict(excess > margin, excess < -margin), rule, ours)


def in_all(cases: Iterable[bool], noun: str = "") -> Score:
    passed = list(cases)
    verdict = _verdict(bool(passed) and all(passed), not all(passed))
    return _counted("all", passed, verdict, "true in every case", noun)


def in_share(words: str, cases: Iterable[bool], noun: str = "") -> Score:
    """`words` is one of `SHARES`. The count must clear that share by a binomial standard error."""
    passed = list(cases)
    needed = SHARES[words]
    excess = sum(passed) - needed * len(passed)
    margin = math.sqrt(len(passed) * needed * (1 - needed))
    rule = f"over {needed:.0%}, by over a standard error either way"
    return _counted(words, passed, _verdict(excess > margin, excess < -margin), rule, noun)


def negligible(lower: float, upper: float, largest: float) -> Score:
    """Of a ratio's interval. One that holds 1 shows no effect only if it also rules out those that would matter."""
    verdict = _verdict(1 / largest <= lower and upper <= largest, lower > 1 or upper < 1)
    rule = f"the interval lies within a factor of {largest:g} of 1; differs if it excludes 1"
    return Score("no association", f"{lower:.2f} to {upper:.2f}", verdict, rule)


def over_choices(scores: Mapping[str, Score], choices: str) -> Score:
    """One statement, scored under each reasonable reading of what the paper leaves open."""
    first = next(iter(scores.values()))
    verdicts = [score.verdict for score in scores.values()]
    verdict = verdicts[0] if len(set(verdicts)) == 1 else DEPENDS if REPRODUCED in verdicts else INCONCLUSIVE
    measures = [score.measure for score in scores.values() if not math.isnan(score.measure)] or [math.nan]
    lowest = _text(min(measures))
    highest = _text(max(measures))
    extremes = lowest if lowest == highest else f"from {lowest} to {highest}"
    ours = f"{extremes}{first.unit}; reproduced under {verdicts.count(REPRODUCED)} of {len(scores)} {choices}"
    return Score(first.paper, ours, verdict, f"{first.rule}, under each of the {choices}")


def stored(paper: float | str, ours: float | str) -> Score:
    return Score(_text(paper), _text(ours), STORED, "read from the authors' stored output, not recomputed")


def untestable(paper: float | str) -> Score:
    return Score(_text(paper), "", NOT_TESTABLE, "the data cannot be had")


def _verdict(holds: bool, fails: bool) -> str:
    if holds:
        return REPRODUCED
    return DIFFERS if fails else INCONCLUSIVE


def _counted(paper: str, passed: list[bool], verdict: str, rule: str, noun: str) -> Score:
    unit = f" of {len(passed)} {noun}".rstrip()
    return Score(paper, f"{sum(passed)}{unit}", verdict, rule, sum(passed), unit)


def _text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"
