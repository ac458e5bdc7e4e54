#!/usr/bin/env bash
# Snakemake runs this inside the new environment. The Snakefile sets EPIMOB_PROJECT and EPIMOB_PACKAGE.
set -euo pipefail
python -m pip install --quiet -r "$EPIMOB_PROJECT/envs/requirements.txt"
ln -s "$EPIMOB_PACKAGE" "$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/epimob"
