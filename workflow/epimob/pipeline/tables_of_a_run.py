"""The tables that stand beside the studies' folders."""

from epimob.pipeline.table import EXACT, PROSE, SEARCHED, Key, Table, Value

STUDY = Key("study", "The study.")

CLAIMS = Table(
    "claims",
    "The papers' statements",
    (
        STUDY,
        Key("claim", "What the paper states."),
        Value("role", "`main finding`, `supporting number` or `data check`.", "", EXACT),
        Value("paper", "The paper's value.", "", EXACT),
        Value("ours", "Our value, or its range over the choices that the paper leaves open.", "", PROSE),
        Value("verdict", "One of [the six verdicts](verdicts.md).", "", SEARCHED),
        Value("reason", "What our tables add, or why there is no test.", "", PROSE),
        Value("possible_cause", "What might explain a result that is not reproduced. It is untested.", "", SEARCHED),
        Value("rule", "The rule that gives the verdict.", "", EXACT),
        Value("data", "Any substitute for the paper's data.", "", EXACT),
    ),
)
TRUTH = Table(
    "truth",
    "Estimates beside the simulated truth",
    (
        STUDY,
        Key("quantity", "What is estimated."),
        Value("truth", "Its value in the simulated world.", "the quantity's", EXACT),
        Value("estimate", "The study's estimate.", "the quantity's", SEARCHED),
    ),
)
