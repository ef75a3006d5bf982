PYTHON ?= python3
BIN := .venv/bin
LOCK := requirements.lock
# pip reads these two in the environment where it builds the project as well, so the lock also pins the build tools.
INSTALL := PIP_CONSTRAINT=$(LOCK) PIP_BUILD_CONSTRAINT=$(LOCK) $(BIN)/python -m pip install

.PHONY: run test lint wheel-test lock

run: .venv/.compiled
	$(BIN)/streamlit run app.py

test: .venv/.installed-dev .venv/.compiled
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 2 --dist loadgroup

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint coat_core
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno fmt --check --line-width 120 coat_core/ui/playground/web/*.js
	$(BIN)/mypy

# The wheel is tried with the newest versions that its ranges allow, and not with the lock.
wheel-test: .venv/.installed-dev
	$(BIN)/python .ci/try_wheel.py

lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	printf 'hatchling\neditables\n' | $(BIN)/uv pip compile pyproject.toml - --extra dev --upgrade --quiet \
		--universal --python-version 3.11 --system-certs --no-annotate --custom-compile-command 'make lock' -o $(LOCK)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/.compiled: .venv/.installed $(shell find coat_core -name '*.py')
	@echo "Compiling the counting code for this machine. The first time, this can take a minute."
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m coat_core.ui.startup
	touch $@

.venv/.installed-dev: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@ .venv/.installed
