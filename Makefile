PYTHON ?= python3
CORES ?= all
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: example papers test verify lint docs

example: .venv/installed
	snakemake --cores $(CORES) --configfile config/example.yaml
	@echo "Open results/example/report.html"

papers: .venv/installed
	snakemake --cores $(CORES)
	@echo "Open results/papers/report.html"

test: .venv/installed
	pytest -n auto --maxprocesses 4 --dist loadfile -m "not system"

verify: .venv/installed
	rm -rf results/verify work/verify
	snakemake --cores $(CORES) --configfile config/config.yaml --config name=verify
	epimob verify results/papers results/verify

docs: .venv/installed
	python -m epimob.report.reference

lint: .venv/installed
	ruff check .
	ruff format --check .
	mypy
	snakefmt --check Snakefile workflow
	snakemake --lint

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13) and "epimob needs Python 3.11 to 3.13. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r envs/requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@
