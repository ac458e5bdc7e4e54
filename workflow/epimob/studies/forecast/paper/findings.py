"""The default beside the COVID-19 Forecast Hub, and where the paper ran SIR, in sentences."""

from collections.abc import Iterator

from epimob.data.tables import Tables
from epimob.studies.forecast.settings import Forecast


def findings(tables: Tables, settings: Forecast) -> Iterator[str]:
    if len(tables["covid_hub"]):
        errors = tables["covid_hub"].groupby("model")["median_ape"].mean()
        yield (
            "On the COVID-19 Forecast Hub's periods and counts, epimob's median error is"
            f" {errors['default']:.1f}%, and the Hub ensemble's {errors['COVIDhub-ensemble']:.1f}%. The Hub worked from"
            " unrevised data, and epimob did not."
        )
        sir = tables["summary"].query("model == 'sir' and horizon == 7").set_index("window")["median_ape"]
        if len(sir):
            yield (
                f"The paper ran its SIR and mixed models only a week ahead, in the first window. There SIR errs by"
                f" {sir.sort_index().iloc[0]:.0f}%. Its average of {sir['all']:.0f}% rests on months in which the paper"
                " never ran it."
            )
