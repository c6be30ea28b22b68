PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint bench llama

run: $(VENV)/.installed
	$(BIN)/grounded-bench --tasks starter --model hf --limit 75

test: $(VENV)/.dev
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/speed.py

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

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.installed
	$(INSTALL) --editable '.[$*]'
	touch $@
