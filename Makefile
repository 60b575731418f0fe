# Each target does its own set-up, in .venv. It needs Python 3.11 or newer and a C++ compiler.
PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint benchmarks

demo: .venv/.base
	$(BIN)/voxjury demo --port $(PORT)

test: .venv/.browser
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/.dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

benchmarks: .venv/.browser
	$(INSTALL) --editable '.[peer]'
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.base

.venv/.browser: .venv/.dev
	sh scripts/get_browser.sh $(BIN)/python
	touch $@

node_modules: package.json
	npm install --no-audit --no-fund
	touch $@
