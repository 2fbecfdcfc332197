PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DEMO := build/demo
DATA_FOLDER = $(or $(DATA),$(error Name the data folder, as in: make $@ DATA=path/to/data))

.PHONY: demo test lint docs reference bench limits reproduce clean

demo: $(VENV)/installed-core
	mkdir -p $(DEMO)
	$(BIN)/rbm train data/digits.h5 -o $(DEMO)/rbm.h5 --force --seed 1
	$(BIN)/rbm sample $(DEMO)/rbm.h5 -n 16 --seed 1 | $(BIN)/rbm show
	$(BIN)/rbm evaluate data/digits.h5 -m $(DEMO)/rbm.h5
	$(BIN)/hopfield store data/letters.txt -o $(DEMO)/hopfield.h5 --force
	$(BIN)/hopfield corrupt data/letters.txt --flip 0.15 --seed 1 -o $(DEMO)/noisy.txt
	$(BIN)/hopfield show $(DEMO)/noisy.txt -n 4
	$(BIN)/hopfield recall $(DEMO)/noisy.txt -m $(DEMO)/hopfield.h5 --seed 1 -o $(DEMO)/recalled.txt
	$(BIN)/hopfield show $(DEMO)/recalled.txt -n 4

# The tests start hundreds of processes, which must not each compile the package or spin BLAS threads.
test: $(VENV)/installed-dev
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed-dev
	$(BIN)/python scripts/reference.py | diff -u docs/reference.md - \
		|| { echo "docs/reference.md is stale: run make reference" >&2; exit 1; }
	$(BIN)/python scripts/stub.py | diff -u rbmcli/__init__.pyi - \
		|| { echo "rbmcli/__init__.pyi is stale: run make reference" >&2; exit 1; }
	$(BIN)/python scripts/check_docs.py

reference: $(VENV)/installed-dev
	$(BIN)/python scripts/reference.py > docs/reference.md
	$(BIN)/python scripts/stub.py > rbmcli/__init__.pyi

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.run $(DATA_FOLDER) $(ONLY)

limits: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.limits $(DATA_FOLDER)

reproduce: $(VENV)/installed-core
	$(BIN)/python -m benchmarks.reproduce $(DATA_FOLDER) $(ONLY)

clean:
	rm -rf $(VENV) build

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
