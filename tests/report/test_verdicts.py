import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from epimob.report.verdicts import (
    DEPENDS,
    DIFFERS,
    INCONCLUSIVE,
    MAIN,
    REPRODUCED,
    Claim,
    beyond,
    in_all,
    in_share,
    near,
    negligible,
    over_choices,
)

OPPOSITE = {REPRODUCED: DIFFERS, DIFFERS: REPRODUCED, INCONCLUSIVE: INCONCLUSIVE}


def cases(passed, total):
    return [True] * passed + [False] * (total - passed)


@pytest.mark.parametrize(
    ("score", "verdict"),
    [
        (in_share("most", cases(12, 25)), INCONCLUSIVE),
        (in_share("most", cases(13, 25)), INCONCLUSIVE),
        (in_share("most", cases(17, 25)), REPRODUCED),
        (in_share("most", cases(8, 25)), DIFFERS),
        (in_share("almost all", cases(126, 158)), INCONCLUSIVE),
        (in_share("almost all", cases(158, 158)), REPRODUCED),
        (in_share("almost all", cases(22, 45)), DIFFERS),
        (beyond(0.01, 0.0125, "under"), DIFFERS),
        (beyond(0.01, 0.0099, "under"), INCONCLUSIVE),
        (beyond(0.01, 0.005, "under"), REPRODUCED),
        (near(10, 13, 3), REPRODUCED),
        (near(10, 6, 3), INCONCLUSIVE),
        (near(10, 17, 3), DIFFERS),
        (near(10, math.nan, 3), INCONCLUSIVE),
        (in_all(cases(4, 4)), REPRODUCED),
        (in_all(cases(3, 4)), DIFFERS),
        (in_all([]), INCONCLUSIVE),
        (negligible(0.98, 1.02, 1.05), REPRODUCED),
        (negligible(0.8, 1.3, 1.05), INCONCLUSIVE),
        (negligible(1.02, 1.3, 1.05), DIFFERS),
    ],
)
def test_each_rule_gives_its_verdict(score, verdict):
    assert score.verdict == verdict


@given(st.lists(st.booleans(), min_size=1, max_size=40))
def test_a_majority_and_its_opposite_get_opposite_verdicts(passed):
    assert in_share("most", [not case for case in passed]).verdict == OPPOSITE[in_share("most", passed).verdict]


@given(st.floats(-100, 100), st.floats(-100, 100))
def test_over_and_under_get_opposite_verdicts(limit, ours):
    assert beyond(limit, ours, "over").verdict == OPPOSITE[beyond(limit, ours, "under").verdict]


@pytest.mark.parametrize(
    ("values", "verdict"),
    [([10, 11], REPRODUCED), ([10, 30], DEPENDS), ([10, 14], DEPENDS), ([14, 30], INCONCLUSIVE), ([20, 30], DIFFERS)],
)
def test_choices_that_disagree_are_said_to_and_show_their_range(values, verdict):
    score = over_choices({str(value): near(10, value, 3) for value in values}, "readings")
    assert score.verdict == verdict and score.ours.startswith("from {} to {};".format(*values))


def test_a_guessed_cause_is_marked_as_one_and_given_only_for_a_miss():
    hit, miss = (Claim(MAIN, "x", near(1, ours, 0), possible_cause="by chance").row() for ours in (1, 2))
    assert (hit["possible_cause"], miss["possible_cause"]) == ("", "Possibly, by chance.")
