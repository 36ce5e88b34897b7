PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo serve test test-slow lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[pettingzoo,test]'
	@echo "Compiling the kernels, once. This takes about a minute."
	$(BIN)/python -m kibitz.service.warm_up
	touch $@

demo: install
	$(BIN)/python examples/demo.py

serve: install
	$(BIN)/kibitz serve

test: install
	$(BIN)/pytest --numprocesses auto

test-slow: install
	$(PIP) --editable '.[deep]'
	$(BIN)/pytest --numprocesses auto -m slow

lint: install
	$(PIP) --editable '.[deep,lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
