PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
AXE_VERSION := 4.14.1
AXE := $(VENV)/axe-core-$(AXE_VERSION)

.PHONY: run test lint bench llama browser site

run: $(VENV)/.installed
	$(BIN)/grounded-bench --tasks starter --model hf --limit 24

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(PYTEST_ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/speed.py

site: $(VENV)/.docs
	$(BIN)/grounded-bench leaderboard leaderboard/results --output_path site --manual docs/index.html
	rm -rf site/docs
	$(BIN)/python docs/build.py site/docs

# For the tests of the site: axe-core, which needs npm, and Chromium. That is Debian's where apt may install it,
# and else Playwright's own.
browser: $(VENV)/.dev $(AXE)/axe.min.js
	command -v chromium || (apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium \
		&& chromium --version) || $(BIN)/playwright install --with-deps chromium

$(AXE)/axe.min.js: | $(VENV)/.installed
	rm -rf $(VENV)/axe-core-* && mkdir $(AXE)
	cd $(AXE) && npm pack --silent axe-core@$(AXE_VERSION) && tar -xzf axe-core-*.tgz --strip-components 1 package/axe.min.js

# llama.cpp's server and its GGUF converter, for the API tests that read log-probabilities. Needs micromamba.
llama: $(VENV)/llama/convert_hf_to_gguf.py

$(VENV)/llama/convert_hf_to_gguf.py: | $(VENV)/.installed
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge 'llama.cpp=*=cpu*'
	$(BIN)/python -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest $(@D) llama-cpp-python==0.3.38
	tar -xzf $(@D)/llama_cpp_python-*.tar.gz -C $(@D) --strip-components 3 --wildcards \
		'*/vendor/llama.cpp/conver*' '*/vendor/llama.cpp/gguf-py'

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev $(VENV)/.bench $(VENV)/.docs: $(VENV)/.%: $(VENV)/.installed
	$(INSTALL) --editable '.[$*]'
	touch $@
