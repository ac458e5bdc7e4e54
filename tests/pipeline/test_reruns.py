"""What a change reruns. The tests share one project, and each starts from a finished run."""

import copy
import shutil

import pytest
from small_run import CONFIG, write_inputs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(checkout):
    project = checkout(editable=True)
    write_inputs(project.folder)
    project.config = copy.deepcopy(CONFIG)
    project.config["policy"]["learners"] = ["glm"]
    project.run(*project.configure(project.config))
    return project


def rerun(project):
    """The jobs that a run of the project's config repeats, by their logs."""
    logs = project.folder / "work/small/logs"
    shutil.rmtree(logs)
    project.run(*project.configure(project.config))
    return {path.relative_to(logs).with_suffix("").as_posix() for path in logs.rglob("*.log")} - {"page"}


def after(study, *jobs):
    following = ("record", "tables", "figures") if "plan" in jobs else ("tables", "figures")
    return {f"{study}/{name}" for name in (*jobs, *following)}


def edit(project, path):
    with (project.folder / "workflow/epimob" / path).open("a") as file:
        file.write("\n# edited\n")


def test_adding_a_city_and_a_week_leaves_the_other_fits_alone(project):
    project.config["drivers"]["places"].append("c")
    project.config["policy"]["end"] = "2021-01-17"
    assert rerun(project) == after("drivers", "plan", "city/c") | after("policy", "plan", "week/2021-01-17")


def test_a_changed_setting_reruns_its_study_alone(project):
    project.config["drivers"]["alpha"] = 0.01
    assert rerun(project) == after("drivers", "plan", "city/a", "city/b", "city/c")


def test_a_changed_file_reruns_the_study_that_reads_it(project):
    path = project.folder / "districts.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    jobs = rerun(project)
    expected = after("policy", "plan", "week/2021-01-10", "week/2021-01-17") - {"policy/record"}  # the same plan
    assert {job for job in jobs if not job.startswith("clean/series-districts")} == expected


def test_a_changed_estimator_reruns_the_jobs_that_import_it(project):
    edit(project, "methods/shift/learners.py")
    assert rerun(project) == after("policy", "week/2021-01-10", "week/2021-01-17")


def test_a_figure_edit_refits_nothing(project):
    edit(project, "studies/drivers/figures.py")
    assert rerun(project) == {"drivers/figures"}


def test_the_report_flags_tables_made_with_other_code_or_settings(project):
    results = project.folder / "results/small"
    provenance = results / "policy/provenance.json"
    provenance.write_text(
        provenance.read_text().replace('"code": "', '"code": "0').replace('"settings": "', '"settings": "0')
    )
    (results / "drivers/scores.csv").write_text("place\nother\n")
    assert rerun(project) == set()
    summary = (results / "README.md").read_text()
    assert all(
        text in summary for text in ("made with other code", "made with other settings", "scores.csv has changed")
    )


def test_a_fresh_clone_recomputes_its_tracked_results(project):
    for name in ("work/small", ".snakemake"):
        shutil.rmtree(project.folder / name)
    for path in (project.folder / "results").rglob("*"):
        path.touch()
    project.run(*project.configure(project.config))
    assert "train_rmse" in project.table("small/drivers/scores.csv")
    assert "Out of date" not in (project.folder / "results/small/README.md").read_text()


def test_one_studys_target_runs_and_downloads_nothing_of_anothers(checkout):
    project = checkout()
    listed = project.run("nowcast", "--dry-run")
    assert "resources/industrial_production" in listed
    assert not any(
        word in listed for word in ("nyt_counties", "apple", "her_study", "policy", "drivers", "mobility_index")
    )


def test_a_users_config_inherits_nothing_and_a_command_line_setting_still_means_the_papers(checkout):
    project = checkout()
    write_inputs(project.folder)
    listed = project.run("--dry-run", *project.configure(CONFIG))
    assert "resources/" not in listed and "forecast" not in listed
    assert "work/papers" in project.run("--dry-run", "--config", "seed=3")
