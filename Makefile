# Every target sets up its own environment in .venv. It needs only Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt

.PHONY: demo test docs lint versions audit bench peers

demo: $(VENV)/.base
	$(BIN)/dpwidth slab examples/data/italy_places.csv \
		--bound longitude=0:30 --bound latitude=30:50 --epsilon 1
	@echo "Data: Italy's populated places, from GeoNames (geonames.org), CC BY 4.0."

test: $(VENV)/.dev
	$(BIN)/python -m pytest -n 2

# Always from scratch, since Sphinx would not notice a change in the command's help.
docs: $(VENV)/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir build/doctrees docs build/docs
	@echo "Open build/docs/index.html"

lint: $(VENV)/.dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

versions: $(VENV)/.dev
	UV=$(BIN)/uv PYTHON=$(PYTHON) bash .ci/versions

audit: $(VENV)/.dev
	$(BIN)/python -m benchmarks.audit

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks

peers: $(VENV)/.dev $(PEERS)/.made
	$(BIN)/python -m benchmarks.distribution --only real --peers $(PEERS)/bin/python

# AIM and MST need NumPy 1 and no later Python than 3.11, so they cannot share dpwidth's environment.
$(PEERS)/.made: pyproject.toml | $(VENV)/.dev
	$(BIN)/uv venv --quiet --clear --python 3.11 $(PEERS)
	$(BIN)/uv pip install --quiet --python $(PEERS) --group peers
	@touch $@

$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	"dpwidth needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.base: $(VENV)/.made pyproject.toml constraints.txt
	$(INSTALL) -e .
	@touch $@

$(VENV)/.docs: $(VENV)/.made pyproject.toml constraints.txt
	$(INSTALL) -e '.[docs]'
	@touch $@ $(VENV)/.base

$(VENV)/.dev: $(VENV)/.made pyproject.toml constraints.txt
	$(INSTALL) -e '.[dev]'
	@touch $@ $(VENV)/.base
