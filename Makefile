PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
FOLDERS := agent behaviours curricula hardware scenes skills trees

.PHONY: run test test-all lint bench graduate

run: $(READY)
	$(BIN)/ontogeny run $(ARGS)

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -m "not slow" -n auto --maxprocesses 8 $(ARGS)

test-all: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q $(ARGS)

lint: $(READY) build/typed/ontogeny
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p ontogeny
	PYTHONPATH=build/typed $(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python benchmarks/bench/main.py $(ARGS)

# The brain that `--brain graduate` names.
graduate: $(READY)
	rm -rf build/graduate
	$(BIN)/ontogeny run --seed 0 --no-films --out build/graduate
	$(BIN)/python -c "from ontogeny.agent.runs import brains as b; b.find_brain('build/graduate').save(b.GRADUATE)"

.PHONY: reference
reference: $(READY)
	$(BIN)/ontogeny nodes --markdown > docs/reference.md
	$(BIN)/ontogeny schema --out docs/tree.schema.json

$(READY): pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e ".[dev]"
	$(BIN)/python -m compileall -q $(FOLDERS)
	touch $@

# Type checkers and editors cannot follow setuptools' package-dir, so they get a folder of links.
build/typed/ontogeny:
	mkdir -p $@
	for folder in $(FOLDERS); do ln -s ../../../$$folder $@/$$folder; done
