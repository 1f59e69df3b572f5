PYTHON ?= $(if $(filter Windows_NT,$(OS)),py -3,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-long lint bench screenshots

run: $(VENV)/installed
	$(BIN)/python -m explorer $(ARGS)

test: $(VENV)/installed-dev
	$(PYTEST) -m "not long" $(ARGS)

test-long: $(VENV)/installed-dev
	$(PYTEST) -m long $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: $(VENV)/installed-dev
	$(BIN)/python -m scripts.take_screenshots

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: requirements.txt | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -r requirements.txt -e .
	@echo done > $@

$(VENV)/installed-dev: requirements-dev.txt $(VENV)/installed
	$(BIN)/python -m pip install -r requirements-dev.txt
	@echo done > $@
