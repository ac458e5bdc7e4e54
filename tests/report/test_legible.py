import warnings

import pandas as pd
from matplotlib.figure import Figure

from epimob.report.legible import spell_labels, with_legible_names


def test_names_that_the_font_lacks_are_spelled_out_and_stay_apart(tmp_path):
    names = pd.DataFrame({"name": ["山西", "陕西", "北京", "Baden-Württemberg", "Αθήνα"]})
    spelled = with_legible_names({"names": names})["names"]["name"]
    assert list(spelled) == ["ShanXi", "ShanXi (2)", "BeiJing", "Baden-Württemberg", "Αθήνα"]
    figure = Figure()
    figure.subplots().barh(spelled, range(5))
    figure.supxlabel("病例")
    spell_labels(figure)
    with warnings.catch_warnings(action="error"):
        figure.savefig(tmp_path / "figure.png")
