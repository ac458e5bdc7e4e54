"""The forecast models, by name. A model that is listed here can be named in a config."""

from dataclasses import dataclass

from epimob.errors import listing
from epimob.pipeline.table import Undeclared


@dataclass(frozen=True)
class Model:
    """`predict` is the ``module:function`` that turns a `Request` into a `Prediction`.

    A model that sees `one_place` has a job a place, and any other a job an origin. With `uses_pool` it also learns
    from the places of `pool`. A run with mobility fits it twice, under its name plus each of `suffixes`.
    A `published` model is one of the paper's, and sees a public dataset's counts under that dataset's own rules.
    """

    predict: str
    one_place: bool = False
    uses_pool: bool = False
    needs_population: bool = False
    published: bool = False
    suffixes: tuple[tuple[str, bool], ...] = (("", False), ("_mobility", True))


MODELS = {
    "baseline": Model("epimob.studies.forecast.pooled_models:baseline", suffixes=(("", False),)),
    "default": Model("epimob.studies.forecast.pooled_models:default", uses_pool=True),
    "lme": Model("epimob.studies.forecast.pooled_models:mixed_model", published=True),
    "sir": Model("epimob.studies.forecast.place_models:sir", one_place=True, needs_population=True, published=True),
    "sarima": Model("epimob.studies.forecast.place_models:sarima", one_place=True, published=True),
    # The paper's trees see mobility, so they have the plain name.
    "gbrt": Model(
        "epimob.studies.forecast.pooled_models:trees", suffixes=(("", True), ("_no_mobility", False)), published=True
    ),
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
