#!/usr/bin/env bash
# Snakemake runs this inside the new environment. The Snakefile sets EPIMOB_PROJECT and EPIMOB_PACKAGE.
set -euo pipefail
python -m pip install --quiet -r "$EPIMOB_PROJECT/envs/requirements.txt"
# Checkouts may share this environment, so each job finds epimob where its own run has it.
echo 'import os, sys; sys.path += [os.path.dirname(p) for p in [os.environ.get("EPIMOB_PACKAGE")] if p]' \
  >"$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/epimob.pth"
