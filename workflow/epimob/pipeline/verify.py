"""How a recomputed results folder differs from the committed one."""

from pathlib import Path

import numpy as np
import pandas as pd

from epimob.pipeline.results import label_columns

# Another processor rounds differently. That moves smooth estimates in their last digits, but can
# flip a tree's split, a selected order or a bootstrap's choice, and so move a few rows much further.
# Each table must keep this share of its numbers within this fraction of their column's spread.
SMOOTH, DISCRETE = (0.99, 0.02), (0.90, 0.25)
SMOOTH_TABLES = ("mobility_index/", "nowcast/", "drivers/correlations", "forecast/descriptives", "forecast/mixed_model")
NOT_RECOMPUTED = ("sensitivity", "simulation")


def compare(committed: pd.DataFrame, fresh: pd.DataFrame, tolerance: float) -> float:
    """The share of cells that agree, matching rows by their leading labels. An unmatched row disagrees."""
    if list(committed.columns) != list(fresh.columns):
        return 0.0
    if committed.empty and fresh.empty:
        return 1.0
    keys = label_columns(committed)
    old, new = (
        t.set_index([*keys, t.groupby(keys, dropna=False).cumcount()]) if keys else t for t in (committed, fresh)
    )
    old, new = old.assign(present=True).align(new.assign(present=True))
    numbers = old.select_dtypes("number").columns.intersection(new.select_dtypes("number").columns)
    spread = old[numbers].std().fillna(0) + 1e-3 * old[numbers].abs().mean()
    same = (old == new) | (old.isna() & new.isna() & (old["present"] == new["present"]).to_numpy()[:, None])
    same[numbers] |= (old[numbers] - new[numbers]).abs() <= tolerance * spread
    return float(np.mean(same.drop(columns="present") if len(same.columns) > 1 else same))


def verify(committed: Path, fresh: Path) -> bool:
    """Print each table that is not identical, and say whether all are within their tolerance."""
    paths = [path for path in sorted(committed.rglob("*.csv")) if not path.stem.startswith(NOT_RECOMPUTED)]
    passed, identical = bool(paths), 0
    for path in paths:
        name = path.relative_to(committed).as_posix()
        if (fresh / name).exists() and path.read_bytes() == (fresh / name).read_bytes():
            identical += 1
            continue
        needed, tolerance = SMOOTH if name.startswith(SMOOTH_TABLES) else DISCRETE
        tables = [pd.read_csv(file, dtype={"place": str}) for file in (path, fresh / name) if file.exists()]
        if name == "claims.csv":  # its other columns repeat the studies' numbers as text
            tables = [table[["study", "claim", "verdict"]] for table in tables]
        share = compare(tables[0], tables[1], tolerance) if len(tables) == 2 else 0.0
        passed &= share >= needed
        print(
            f"{'ok' if share >= needed else 'DIFFERS':8}{name}: {share:.1%} within {tolerance} of the spread;"
            f" {needed:.0%} needed"
        )
    print(
        f"{identical} of {len(paths)} tables are identical, and {'all' if passed else 'NOT all'} are within tolerance."
    )
    return passed
