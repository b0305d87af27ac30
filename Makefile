PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS ?= benchmarks $(if $(ARGS),,$(addprefix benchmarks., \
	embedded memory workflow search responsiveness codegen sandbox snapshots serve postgres))

.PHONY: install demo test slow lint generate interop versions packaging bench eval

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/python examples/demo.py

test: lint
	$(BIN)/pytest --numprocesses=auto --ignore=tests/interop -m "not slow"

slow: install
	$(BIN)/pytest --numprocesses=auto --ignore=tests/interop -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m nod_codegen --check

generate: install
	$(BIN)/python -m nod_codegen

interop: install
	scripts/interop.sh $(ARGS)

versions:
	scripts/versions.sh newest --numprocesses=auto
	scripts/versions.sh lowest --numprocesses=auto

packaging:
	PYTHON=$(PYTHON) scripts/packaging.sh

bench: install
	scripts/interop.sh --install python dsh opencode deepagents pydantic_ai openai_agents
	status=0; for name in $(BENCHMARKS); do \
		scripts/interop.sh --run python -m $$name $(ARGS) || status=1; \
	done; exit $$status

# Without MODEL, on a small local model and with no network.
eval: install
	scripts/interop.sh --install npm $(if $(MODEL),,model)
	scripts/interop.sh $(if $(MODEL),--online,--run) python -m evaluation $(if $(MODEL),--model $(MODEL)) $(ARGS)
