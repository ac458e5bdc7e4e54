"""The default beside the COVID-19 Forecast Hub, in a sentence."""

from collections.abc import Iterator

from epimob.data.tables import Tables


def findings(tables: Tables) -> Iterator[str]:
    if len(tables["covid_hub"]):
        errors = tables["covid_hub"].groupby("model")["median_ape"].mean()
        yield (
            "On the COVID-19 Forecast Hub's periods and counts, the default's median error is"
            f" {errors['default']:.1f}%, and the Hub ensemble's {errors['COVIDhub-ensemble']:.1f}%. The Hub worked from"
            " unrevised data, and the default did not."
        )
