import ast
import subprocess
import sys

import pytest
from helpers import ROOT

import epimob
from epimob.errors import InputError
from epimob.paths import PACKAGE
from epimob.pipeline.config import validated
from epimob.pipeline.fingerprint import closure
from epimob.pipeline.registry import studies
from epimob.report.reference import references

MAY_IMPORT = {
    "methods": {"errors"},
    "settings": {"errors"},
    "data": {"errors", "files", "paths", "settings", "methods"},
    "pipeline": {"errors", "files", "paths", "settings", "data"},
    "report": {"files", "paths", "settings", "data", "pipeline"},
    "studies": {"errors", "files", "settings", "methods", "data", "pipeline", "report"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would escape the rules' fingerprints"
            yield node.module
        elif isinstance(node, ast.Import):
            assert not any(alias.name.startswith("epimob") for alias in node.names), "so would `import epimob.x`"
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    names = {name for path in (PACKAGE / layer).rglob("*.py") for name in imports(path)}
    assert {name.split(".")[1] for name in names if name.startswith("epimob.")} <= {layer, *MAY_IMPORT[layer]}
    assert not any(name.startswith("snakemake") for name in names)


@pytest.mark.parametrize("study", studies().values(), ids=studies())
def test_no_job_depends_on_another_studys_code_or_on_figures(study):
    files = closure(study.plan, study.gather or study.plan, *study.prepare, *(job.fit for job in study.kinds.values()))
    folders = {folder for path in files for folder in path.relative_to(PACKAGE).parent.parts[:2]}
    assert folders & {*studies(), "report"} == {study.name}


def test_importing_the_package_or_parsing_the_workflow_loads_no_numerical_library():
    code = (
        "import sys, epimob.pipeline.guards, epimob.pipeline.registry as r; r.studies(); print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_every_public_name_is_a_documented_function_that_no_submodule_shadows():
    for name in epimob.__all__:
        assert callable(getattr(epimob, name)) and getattr(epimob, name).__doc__
        assert not list(PACKAGE.glob(name)) + list(PACKAGE.glob(f"{name}.py"))


@pytest.mark.parametrize("path", references())
def test_the_references_are_generated_from_the_declarations(path):
    assert (ROOT / path).read_text(encoding="utf-8") == references()[path], "run `make docs`"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"forecast": {"target": "y", "horizon": [7]}}, "forecast.horizon: unknown key; did you mean 'horizons'"),
        ({"forecast": {"target": "y", "places": [513, False]}}, "must be in quotes"),
        ({"forecast": {"target": "y", "sources": ["nope"]}}, "has no 'nope'"),
        ({"name": "../up"}, "name: String should match"),
        ({"forecast": None}, "no study is set"),
    ],
)
def test_a_wrong_config_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        validated({"name": "x", "series": "a.csv", "forecast": {"target": "y"}} | change)
