"""The forecast models, by name. A model that is listed here can be named in a config."""

from dataclasses import dataclass

from epimob.errors import listing
from epimob.pipeline.table import Undeclared


@dataclass(frozen=True)
class Model:
    """`predict` is the ``module:function`` that turns a `Request` into a `Prediction`. `words` name it in prose.

    A model that sees `one_place` has a job a place, and any other a job an origin. With `uses_pool` it also learns
    from the places of `pool`. A run with mobility fits it twice, under its name plus each of `suffixes`.
    A `published` model is one of the paper's, and sees a public dataset's counts under that dataset's own rules.
    """

    predict: str
    words: str = ""
    one_place: bool = False
    uses_pool: bool = False
    needs_population: bool = False
    published: bool = False
    suffixes: tuple[tuple[str, bool], ...] = (("", False), ("_mobility", True))


WITH_MOBILITY = (("", True),)  # the paper's trees see mobility, so they have the plain name

MODELS = {
    "baseline": Model(
        "epimob.studies.forecast.pooled_models:baseline", words="repeating last week", suffixes=(("", False),)
    ),
    "default": Model("epimob.studies.forecast.pooled_models:default", words="epimob's model", uses_pool=True),
    "lme": Model("epimob.studies.forecast.pooled_models:mixed_model", words="the mixed model", published=True),
    "sir": Model(
        "epimob.studies.forecast.place_models:sir",
        words="the SIR model",
        one_place=True,
        needs_population=True,
        published=True,
    ),
    "sarima": Model(
        "epimob.studies.forecast.place_models:sarima", words="seasonal ARIMA", one_place=True, published=True
    ),
    "gbrt": Model(
        "epimob.studies.forecast.pooled_models:trees",
        words="boosted trees",
        suffixes=(*WITH_MOBILITY, ("_no_mobility", False)),
        published=True,
    ),
    "gbrt_slow": Model(
        "epimob.studies.forecast.pooled_models:slow_trees",
        words="slow boosted trees",
        suffixes=WITH_MOBILITY,
        published=True,
    ),
    "gbrt_shallow": Model(
        "epimob.studies.forecast.pooled_models:shallow_trees",
        words="shallow boosted trees",
        suffixes=WITH_MOBILITY,
        published=True,
    ),
}
SUFFIX_WORDS = {"": "", "_mobility": " with mobility", "_no_mobility": " without mobility"}


def in_words() -> dict[str, str]:
    """Every fitted name, as a report has it."""
    return {
        name + suffix: (model.words or name) + SUFFIX_WORDS[suffix]
        for name, model in MODELS.items()
        for suffix, _ in model.suffixes
    }


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise Undeclared(f"There is no forecast model {name!r}. The models are {listing(MODELS)}.")
    return MODELS[name]


def twins(name: str, run_has_mobility: bool) -> dict[str, bool]:
    """The names under which a model is fitted, each with whether it sees mobility."""
    suffixes = model_named(name).suffixes
    if not run_has_mobility:
        return {name: False}
    return {name + suffix: sees_mobility for suffix, sees_mobility in suffixes}
