PYTHON ?= python$(shell cat .python-version)
CORES ?= all
BIN := $(CURDIR)/.venv/bin
SIDE_BY_SIDE := -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
export PATH := $(BIN):$(PATH)
# Without cached bytecode, each job would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: example papers test test-slow verify lint floors docs

example: .venv/installed
	"$(BIN)/snakemake" --cores $(CORES) --configfile config/example.yaml
	@echo "Open results/example/report.html"

papers: .venv/installed
	"$(BIN)/snakemake" --cores $(CORES)
	@echo "Open results/papers/report.html"

test: .venv/installed
	"$(BIN)/pytest" $(SIDE_BY_SIDE) -m "not system and not slow"

test-slow: .venv/installed
	"$(BIN)/pytest" $(SIDE_BY_SIDE) -m "slow and not system"

verify: .venv/installed
	rm -rf results/verify work/verify
	"$(BIN)/snakemake" --cores $(CORES) --configfile config/config.yaml --config name=verify
	"$(BIN)/epimob" verify results/papers results/verify

# The tests, on the lowest versions that pyproject.toml allows.
floors: .venv/installed
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check uv
	"$(BIN)/uv" venv --quiet --clear --python "$(BIN)/python" work/floors
	"$(BIN)/uv" pip install --quiet --python work/floors/bin/python --resolution lowest-direct --only-binary :all: \
		--no-binary connection-pool --no-binary immutables --editable ".[dev]"
	work/floors/bin/pytest $(SIDE_BY_SIDE) -m "not system"

docs: .venv/installed
	"$(BIN)/python" -m epimob.report.reference

lint: .venv/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/snakefmt" --check Snakefile workflow
	"$(BIN)/snakemake" --lint

.venv/installed: .python-version pyproject.toml envs/requirements.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "epimob needs Python 3.14. Try: make PYTHON=python3.14")'
	$(PYTHON) -m venv --clear .venv
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check -r envs/requirements.txt
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@
