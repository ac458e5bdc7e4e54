"""The conda environment that the rules name."""

from pathlib import Path

from epimob.files import write_text
from epimob.paths import PROJECT
from epimob.pipeline.fingerprint import pins

DEFINITION = PROJECT / "envs" / "epimob.yaml"
POST_DEPLOY = DEFINITION.with_suffix(".post-deploy.sh")


def with_current_pins(folder: Path) -> Path:
    """A copy of the definition that names the pins' hash.

    Snakemake builds an environment again only if the text of its definition changes, and never reads the
    requirements that the script installs.
    """
    copies = {
        folder / pins() / DEFINITION.name: f"{DEFINITION.read_text(encoding='utf-8')}# pins: {pins()}\n",
        folder / pins() / POST_DEPLOY.name: POST_DEPLOY.read_text(encoding="utf-8"),
    }
    for path, text in copies.items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            write_text(path, text)
    return (folder / pins() / DEFINITION.name).resolve()
