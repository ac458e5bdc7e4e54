import ast
import subprocess
import sys

import pytest
from helpers import ROOT

import epimob
from epimob.errors import InputError
from epimob.paths import PACKAGE
from epimob.pipeline.fingerprint import closure
from epimob.settings.reference import reference
from epimob.settings.run import STUDIES, validated

MAY_IMPORT = {
    "methods": {"errors"},
    "settings": {"errors", "data"},
    "data": {"errors", "files", "paths", "settings", "methods"},
    "studies": {"errors", "settings", "methods", "data"},
    "report": {"files", "data"},
    "pipeline": {"errors", "files", "paths", "settings", "data"},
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


@pytest.mark.parametrize("study", STUDIES)
def test_no_study_depends_on_anothers_code_or_on_figures(study):
    files = closure(*(f"studies.{study}.{path.stem}" for path in (PACKAGE / "studies" / study).glob("[a-z]*.py")))
    assert {path.parent.name for path in files} & {*STUDIES, "report", "figures"} == {study}


def test_importing_the_package_or_parsing_the_workflow_loads_no_numerical_library():
    code = "import sys, epimob, epimob.pipeline.guards, epimob.report.contents; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_every_public_name_is_a_documented_function_that_no_submodule_shadows():
    for name in epimob.__all__:
        assert callable(getattr(epimob, name)) and getattr(epimob, name).__doc__
        assert not list(PACKAGE.glob(name)) + list(PACKAGE.glob(f"{name}.py"))


def test_the_config_reference_is_generated_from_the_models():
    assert (ROOT / "config" / "README.md").read_text(encoding="utf-8") == reference()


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
