# Every target builds .venv when needed. Pass options as in: make table2 ARGS="--seeds 5"
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
export MIXBOOST_DATA ?= $(CURDIR)/datasets

.PHONY: table2 significance paper readings check check-old-cpu test lint bench reference field lock install install-field

table2: install
	$(BIN)/mixboost table 2 $(ARGS)

significance paper readings check: install
	$(BIN)/mixboost $@ $(ARGS)

# As on an x86 processor without AVX2 or FMA, whose last bits differ.
check-old-cpu: install
	NPY_DISABLE_CPU_FEATURES="X86_V3 X86_V4 AVX512_ICL AVX512_SPR" \
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA \
	OPENBLAS_CORETYPE=Sandybridge \
	XLA_FLAGS=--xla_cpu_max_isa=AVX \
	$(BIN)/mixboost check $(ARGS)

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: install
	$(BIN)/python scripts/bench.py $(ARGS)

field:
	$(MAKE) reference ARGS="--part field $(ARGS)"

reference: install-field
	$(BIN)/python scripts/update_reference.py $(ARGS)
	$(BIN)/python scripts/reference_pages.py

lock: install
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version $(VERSION) \
		--upgrade --no-header --no-annotate -o requirements.lock

install: .venv/installed

# Without its requirements, which would add a second TensorFlow.
install-field: install
	$(BIN)/uv pip install -q -p $(BIN)/python --no-deps smote_variants==1.0.1 minisom metric-learn

# Without compiled bytecode, each worker would take twice as long to import TensorFlow.
.venv/installed: pyproject.toml requirements.lock .python-version
	@$(PYTHON) --version 2>&1 | grep -q '^Python $(VERSION)\.' || { echo "mixboost needs \
		Python $(VERSION). Install it, or name it as in: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install -q -c requirements.lock uv
	$(BIN)/uv pip install -q -p $(BIN)/python --compile-bytecode -r requirements.lock -e .
	touch $@
