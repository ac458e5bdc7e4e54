"""The table that only the reproduction has."""

from epimob.pipeline.table import EXACT, SEARCHED, Key, Table, Value

COVID_HUB = Table(
    "covid_hub",
    "Beside the COVID-19 Forecast Hub",
    (
        Key("origin", "The last date that the models saw."),
        Key("end", "The last date of the total that is forecast."),
        Key("model", "Our default, or one of the Hub's models."),
        Value(
            "median_ape", "The median error over metro areas, on the counts that the Hub was scored on.", "%", SEARCHED
        ),
        Value("median_ape_own_counts", "The same on the study's counts.", "%", SEARCHED),
        Value("n", "The metro areas.", "places", EXACT),
    ),
    needs="totals",
    on_page=True,
)
