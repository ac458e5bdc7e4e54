"""The example, run once through Snakemake."""

import html
import re

import pytest

TOLERANCES = {"lag": 0, "coefficient": 0.05, "cumulative": 0.08, "coverage": 0.06, "correlation": 0.03, "effect": 0.8}
COLUMNS = {
    "drivers/coefficients": "place target method variable lag coefficient p_value vif",
    "drivers/scores": "place target method train_rmse test_rmse",
    "mobility_index/fits": "region exposure variant n deviance edf scale converged",
    "mobility_index/cumulative": "region exposure variant value log_rr std_error",
    "forecast/forecasts": "place origin date model quantile value",
    "forecast/scores": "place window horizon model median_ape median_ae within_20 wis coverage_50 coverage_95",
    "nowcast/nowcasts": "place month as_of model variant growth lower upper",
    "nowcast/scores": "place model variant n rmse",
    "policy/estimates": "exposure week shift adjusted variant n estimate std_error lower upper max_ratio",
}
EXAMPLE = "--configfile", "config/example.yaml"


@pytest.fixture(scope="module")
def example(checkout):
    project = checkout()
    project.output = project.run(*EXAMPLE, env={"EPIMOB_MIRROR": "no such folder"})
    return project


def test_every_estimate_is_close_to_its_truth(example):
    truth = example.table("example/truth.csv")
    assert truth["study"].nunique() == 5
    for row in truth.itertuples():
        assert abs(row.estimate - row.truth) <= TOLERANCES[row.quantity.split()[0]], row


def test_the_result_tables_have_their_promised_columns(example):
    for name, columns in COLUMNS.items():
        table = example.table(f"example/{name}.csv")
        assert len(table) and set(columns.split()) <= set(table), name


def test_the_pages_say_that_the_data_is_simulated_and_need_no_other_file(example):
    page, summary = ((example.folder / "results/example" / name).read_text() for name in ("report.html", "README.md"))
    assert "Simulated data" in page and "Simulated data" in summary and "Out of date" not in page
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert page.count("<img") == len(list(example.folder.glob("results/example/*/figures/*.png")))


def test_the_run_shows_a_few_lines_and_a_second_does_nothing(example):
    assert "(100%) done" in example.output and len(example.output.splitlines()) < 60
    assert "Nothing to be done" in example.run(*EXAMPLE)


def test_snakemakes_own_report_has_the_captions(example):
    example.run("--report", "snakemake.html", *EXAMPLE)
    assert "One-step predictions for the held-out dates" in html.unescape(
        (example.folder / "snakemake.html").read_text()
    )
