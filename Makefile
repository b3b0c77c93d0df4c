PYTHON ?= python3
# Public data sets for the benchmarks and a few tests; see docs/benchmarks.md.
DATA ?= ../shared/data

export VIRTUAL_ENV := $(CURDIR)/.venv
export SID_DATA := $(abspath $(DATA))
# NLTK, under LlamaIndex, refuses data files that are hard links.
export UV_LINK_MODE := copy
# pyenv keeps its other Pythons off the PATH, and the benchmarks and slow tests need them.
PYENV_BINS := $(wildcard $(shell pyenv root 2>/dev/null)/versions/*/bin)
export PATH := $(PATH)$(subst $() ,,$(addprefix :,$(PYENV_BINS)))

BIN := .venv/bin
ENGINE := Cargo.toml Cargo.lock $(shell find rust/engine/src rust/python -name '*.rs' -o -name '*.toml')
BENCHMARKS := evidence agents wrapped peers turns interfaces masking overhead differential speed scaling stores plot

.PHONY: demo test test-slow lint format notebooks fuzz bench bench-reader

demo: .venv/group-demo .venv/engine
	@$(BIN)/python -m examples.demo $(ARGS)

test: lint .venv/engine
	cargo test --locked --quiet -p sid-engine $(if $(wildcard $(DATA)),-- --include-ignored)
	$(BIN)/pytest -q -n 2 -m "not slow" $(ARGS)

test-slow: .venv/group-dev .venv/engine
	$(BIN)/pytest -q -m slow $(ARGS)

lint: .venv/group-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cargo fmt --all --check
	rustfmt --edition 2024 --check rust/fuzz/src/main.rs
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy --locked --quiet --all-targets -- -D warnings

format: .venv/group-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	cargo fmt --all

notebooks: .venv/group-dev .venv/engine
	$(BIN)/jupyter-execute --inplace examples/*.ipynb

# Needs `cargo install cargo-fuzz`.
fuzz:
	cargo fuzz run --fuzz-dir rust/fuzz --sanitizer none engine -- -max_total_time=120

bench: $(addprefix bench-,$(BENCHMARKS))

# PyTorch stays out of .venv, where the frameworks would import it.
bench-reader: .venv/group-dev .venv/engine
	@$(BIN)/uv run --quiet --no-project --with torch --with transformers -m bench.reader $(DATA)

bench-%: .venv/group-dev .venv/engine
	@$(BIN)/python -m bench.$* $(DATA) $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.PRECIOUS: .venv/group-%
.venv/group-%: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --requirements pyproject.toml --all-extras --group $*
	@touch $@

.venv/engine: $(ENGINE) | .venv/group-demo
	$(BIN)/maturin develop --release --quiet --uv --group demo
	@touch $@
