"""The `epimob` command."""

import argparse
import io
import shutil
import sys
from pathlib import Path

from epimob import __version__
from epimob.errors import InputError, listing
from epimob.files import write_text
from epimob.paths import PROJECT

SNAKEFILE = '''"""Run with: snakemake --cores all"""

from epimob.paths import SNAKEFILE

if not workflow.config_settings.configfiles:

    configfile: "config.yaml"


include: SNAKEFILE


rule all:
    default_target: True
    input:
        everything(),
'''
HEADER = """# Point `series` and `places` at your own files, then run: snakemake --cores all
name: sample # results go to results/<name>/
simulated: true # the sample tables are made up; delete this line once the data is yours
"""


def init(folder: Path) -> None:
    """Write a Snakefile, a commented config, its reference and sample tables. Nothing is overwritten."""
    from epimob.data.simulated import write_world
    from epimob.settings.inputs import Simulate

    if taken := [
        name for name in ("Snakefile", "config.yaml", "CONFIG.md", "data", "profiles") if (folder / name).exists()
    ]:
        raise InputError(f"{folder} already has {listing(taken)}. Choose a new folder.")
    write_world(Simulate(), folder / "data")
    (folder / "data" / "true_factor.csv").unlink()
    for profile in (PROJECT / "profiles").glob("*/config.yaml"):  # without the modes of a read-only install
        write_text(folder / profile.relative_to(PROJECT), profile.read_text(encoding="utf-8"))
    shutil.copyfile(PROJECT / "config" / "README.md", folder / "CONFIG.md")
    example = (PROJECT / "config" / "example.yaml").read_text(encoding="utf-8")
    body = example.split("config/README.md")[1].replace("resources/simulated/example", "data")
    (folder / "config.yaml").write_text(f"{HEADER}\n# CONFIG.md{body}", encoding="utf-8")
    (folder / "Snakefile").write_text(SNAKEFILE, encoding="utf-8")
    print(f"Wrote {folder}. There, `snakemake --cores all` makes results/sample/report.html.")


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # names keep their letters in any locale
    parser = argparse.ArgumentParser(prog="epimob", description="Five studies of mobility and epidemics.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("init", help="start a project folder with sample tables").add_argument("folder", type=Path)
    commands.add_parser("check", help="read a config's files and make every check that a run would").add_argument(
        "config", type=Path
    )
    verify = commands.add_parser("verify", help="compare two results folders")
    verify.add_argument("committed", type=Path)
    verify.add_argument("fresh", type=Path)
    options = parser.parse_args(arguments)
    try:
        if options.command == "init":
            init(options.folder)
        elif options.command == "check":
            from epimob.pipeline.check import check

            for line in check(options.config):
                print(line, flush=True)
        else:
            from epimob.pipeline import verify as verification

            raise SystemExit(not verification.verify(options.committed, options.fresh))
    except (InputError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
