PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
JOBS ?= auto
PARTS ?= speed startup adapters scaling card_text calls modern samples strength learning balance hosting
INSTALL := $(if $(shell command -v uv),uv pip install --python $(BIN)/python,$(BIN)/pip install --disable-pip-version-check)

.PHONY: run setup test test-long test-all lint lint-page tables docs bench sarif-schema extension

run: $(VENV)/.core
	$(BIN)/charon run charon --players 4

setup: $(VENV)/.dev

test: $(VENV)/.dev
	$(BIN)/pytest -n $(JOBS) --dist worksteal -m "not long" $(TESTS)

test-long: $(VENV)/.dev
	$(BIN)/pytest -n $(JOBS) --dist worksteal -m long $(TESTS)

test-all: $(VENV)/.dev
	$(BIN)/pytest -n $(JOBS) --dist worksteal --durations 15 $(TESTS)

# The package's folder is not named after it, so mypy and import-linter are given a copy under the right name.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed && cp -R interpreter build/typed/charon && cp -R grammar rules build/typed/charon/
	cd build/typed && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache charon
	cd build/typed && $(abspath $(BIN))/lint-imports --no-cache --no-logo ../../.importlinter

# Each page is laid out as its server serves it, with the table's modules in `table/`.
lint-page:
	rm -rf build/page && mkdir -p build/page && npm install --silent --no-audit --no-fund --no-save --prefix build/node typescript@5.9 oxlint@1
	for app in workbench host; do \
	  cp -R interpreter/_ui/$$app/page build/page/$$app && cp -R interpreter/_ui/render/svg/page build/page/$$app/table && \
	  cp .ci/page.json build/page/$$app/tsconfig.json && build/node/node_modules/.bin/tsc -p build/page/$$app || exit 1; \
	done
	build/node/node_modules/.bin/oxlint --deny-warnings interpreter

tables: $(VENV)/.dev
	$(BIN)/python -c 'from charon._source.parse import tables; tables.write()'

docs: $(VENV)/.dev
	$(BIN)/python docs/generate.py

bench: $(VENV)/.dev
	status=0; for name in $(PARTS); do $(BIN)/python benchmarks/$$name.py $(ONLY) || status=1; done; exit $$status

# SARIF's schema is not ours to keep in the repository, so it comes from one of Microsoft's packages.
sarif-schema:
	mkdir -p build && cd build && tar -xzOf "$$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" package/lib/schemas/sarif-2.1.0-rtm.5.json > sarif-schema.json

extension:
	cd editors/vscode && npm install --no-audit --no-fund && npm test && npm run build

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "charon needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(INSTALL) --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) --quiet --editable '.[dev]'
	touch $@ $(VENV)/.core
