PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

# uv installs in seconds what takes pip a minute. Like pip, it must trust the system's certificates.
UV_VERSION := 0.13.15
UV := .venv/bin/uv --quiet --system-certs
INSTALL := $(UV) pip install --python .venv --compile-bytecode --constraint constraints.txt --editable

# A file to a worker at a time, in the order that tests/conftest.py gives them.
PYTEST := .venv/bin/pytest --dist loadfile --no-loadscope-reorder
# Many CI images set it, and every real run in the tests would then compile src/ again.
unexport PYTHONDONTWRITEBYTECODE

# The scripts in scripts/lint/ are slow, so they run again only after a change to what they read or use.
LINTERS := $(patsubst scripts/lint/%.sh,.venv/.linted-%,$(wildcard scripts/lint/*.sh))
LINTED := action.yml docs/ci.md $(shell \
  find benchmarks scripts src starter targets \( -name __pycache__ -o -name node_modules \) -prune \
  -o -type f \( ! -path 'src/*.py' -o -path 'src/stackmeter/tools/*' \) -print)

.PHONY: run setup quick test lint chromium lock pytest lint-beside checks python-lint

run: setup
	.venv/bin/bzt taurus.yml

setup: .venv/.runs

# The tests that need no JVM, server, browser or shell, less the long simulations. They fetch no tool.
quick: .venv/.tests
	$(PYTEST) --numprocesses 2 -m 'not (integration or shell or simulation)'

# The linters compute while the first tests wait for their tools. Three test workers keep two
# cores busy, since a real run often waits.
test: chromium .venv/.tests
	@$(MAKE) --no-print-directory --jobs 4 --keep-going pytest lint-beside

pytest:
	$(PYTEST) --numprocesses 3 --durations 20

lint-beside:
	@$(MAKE) --no-print-directory --output-sync checks

# Side by side, so that one check computes while another downloads its tools.
lint: .venv/.tests
	@$(MAKE) --no-print-directory --jobs 4 --output-sync checks

checks: $(LINTERS) python-lint

python-lint:
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

$(LINTERS): .venv/.linted-%: $(LINTED)
	sh scripts/lint/$*.sh
	@touch $@

chromium:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
	  || { \
	  echo "The report's tests need Chromium, the one thing that make cannot fetch without root."; \
	  echo "Install it, as with: sudo apt-get install chromium"; exit 1; } >&2

# Pins what pyproject.toml names and constraints.txt lacks. To upgrade a package, delete its line.
lock: .venv/bin/uv
	$(UV) pip compile pyproject.toml --extra test --universal --python-version 3.11 \
	  --no-header --no-annotate --output-file constraints.txt

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "stackmeter needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

.venv/.runs: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) .
	@touch $@

.venv/.tests: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) '.[test]'
	@touch $@ .venv/.runs
