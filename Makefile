PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all lint benchmark pictures

# A public server refuses --train, so it is omitted with any option that can make the server public.
PUBLIC_OPTIONS := $(filter --share --hosted --host --host=%,$(ARGS)) $(GRADIO_SERVER_NAME) $(SPACE_ID)

run: .venv/installed
	$(BIN)/gpt2viz $(if $(strip $(PUBLIC_OPTIONS)),,--train) $(ARGS)

# `test` is the quick tier, which downloads only GPT-2. `test-all` runs every test.
test: MARKER_FILTER := -m "not download and not slow"
test test-all: .venv/installed-test node_modules/.package-lock.json
	tests/install-programs $(BIN)/playwright
	if command -v npm >/dev/null; then PYTHON=$(BIN)/python npm test; fi
	$(BIN)/pytest $(MARKER_FILTER) $(ARGS)

lint: .venv/installed-test node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

benchmark: .venv/installed-benchmark node_modules/.package-lock.json
	tests/install-programs $(BIN)/playwright
	$(BIN)/python -m benchmarks $(ARGS)

pictures: .venv/installed-test
	$(BIN)/python -m assets.make $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --editable ".[$*]"
	touch $@

# axe-core for the browser tests, and the scripts that BertViz needs for the benchmark.
node_modules/.package-lock.json: package-lock.json
	if command -v npm >/dev/null; then npm ci --no-audit --no-fund; fi
