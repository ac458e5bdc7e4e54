"""The docs' examples run, and what they point to exists."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, Project

from epimob.cli import main
from epimob.pipeline.config import validated

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NUMBER = r"-?\d+\.?\d*"
OWN_DATA = ROOT / "docs/own-data.md"


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_configs_and_make_targets_are_real(page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for config in blocks(page, "yaml"):
        assert validated(yaml.safe_load(config)).studies
    for target in re.findall(r"(?:^|`)make (\w+)", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_every_output_in_the_papers_index_is_tracked():
    paths = re.findall(r"`([\w/]+\.(?:csv|png))`", (ROOT / "docs/papers-index.md").read_text(encoding="utf-8"))
    assert len(paths) > 30 and [path for path in paths if not (ROOT / "results/papers" / path).exists()] == []


def test_the_python_examples_run(capsys):
    exec("\n".join(blocks(ROOT / "docs/python.md", "python")), {})
    output = capsys.readouterr().out
    assert re.search(r"trips +5 ", output) and "Supported" in output


@pytest.mark.parametrize("method", ["drivers", "forecast", "lag_model", "mobility_index", "nowcast", "policy"])
def test_each_methods_example_prints_what_its_page_shows(method, capsys):
    page = ROOT / "docs" / f"{method}.md"
    exec(blocks(page, "python")[0], {})
    printed, shown = capsys.readouterr().out, blocks(page, "text")[0]
    assert re.sub(NUMBER, "", printed).split() == re.sub(NUMBER, "", shown).split()
    numbers = [np.array(re.findall(NUMBER, text), float) for text in (printed, shown)]
    np.testing.assert_allclose(*numbers, rtol=0.03, atol=0.02)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A folder from `epimob init`, with a way to continue the page's sample files."""
    main(["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)

    def run(number, **rows):
        for name, lines in rows.items():
            (tmp_path / f"{name}.csv").write_text(blocks(OWN_DATA, f"csv {name}.csv")[0] + "\n".join(lines), "cp1252")
        (tmp_path / "config.yaml").write_text(blocks(OWN_DATA, "yaml")[number])
        main(["check", "config.yaml"])
        Project(tmp_path).run()
        return Project(tmp_path)

    return run


def test_the_health_departments_example(study, capsys):
    rng, weeks = np.random.default_rng(0), pd.date_range("2024-01-13", periods=40, freq="7D")
    sizes = {"Nord": 900, "Süd": 40, "Ost": 200}
    project = study(
        0,
        cases=[f"{name};{week:%d.%m.%Y};{rng.poisson(size)}" for week in weeks for name, size in sizes.items()],
        mobility=[f"Coast,{day:%Y-%m-%d},{rng.normal():.1f}" for day in pd.date_range("2024-01-02", weeks[-1])],
        districts=["Süd,Coast,90000", "Ost,Hills,150000"],
    )
    assert "from 2.5 to 1204" in capsys.readouterr().out
    future = project.table("flu/forecast/forecasts.csv").query(
        "model == 'default' and quantile == 0.5 and date == date.max()"
    )
    assert dict(zip(future["place"], future["value"], strict=True)) == pytest.approx(sizes, rel=0.25)
    assert "visits has no values for 1 of 3 places: 'Ost'" in (project.folder / "results/flu/README.md").read_text()


def test_the_economists_example(study):
    days = pd.date_range("2021-01-02", "2023-11-20")
    trucks = pd.Series(48_000 * np.exp(np.random.default_rng(0).normal(0, 0.008, len(days)).cumsum()), days)
    output = (trucks / 475).resample("MS").mean()["2021-02":"2023-09"]
    project = study(
        1,
        output=[f"{month:%b %Y},{value:.1f}" for month, value in output.items()],
        trucks=[f'{day:%Y-%m-%d},"{value:,.0f}"' for day, value in trucks.items()],
    )
    assert project.table("industry/nowcast/summary.csv")["ratio_to_best"][0] < 0.4
    assert {"2023-10", "2023-11"} <= set(project.table("industry/nowcast/nowcasts.csv")["month"])


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(SystemExit, match=r"already has 'config\.yaml'"):
        main(["init", str(tmp_path)])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
