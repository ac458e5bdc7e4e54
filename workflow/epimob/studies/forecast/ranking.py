"""A replay's leaderboard, in a sentence."""

from collections.abc import Iterator

from epimob.data.tables import Tables
from epimob.studies.forecast.settings import Forecast


def findings(tables: Tables, settings: Forecast) -> Iterator[str]:
    board = tables["leaderboard"].set_index("model")
    if "default" not in board.index:
        return
    own = board.loc["default"]
    ranks = board[["relative_wis", "relative_log_wis"]].rank(method="min").loc["default"]
    yield (
        f"Over the replay's {own['n']:,.0f} targets, epimob's interval score is {own['relative_wis']:.2f} of the"
        f" baseline's, which ranks {ranks['relative_wis']:.0f} of {len(board)}. On logs it is"
        f" {own['relative_log_wis']:.2f}, which ranks {ranks['relative_log_wis']:.0f}. Its 50% and 95% intervals cover"
        f" {own['coverage_50']:.0%} and {own['coverage_95']:.0%}."
    )
