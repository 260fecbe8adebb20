# Every target makes .venv first if it is missing. ARGS goes to the target's command.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

MODELS := made,made_sampling,nade,deep_nade,fvsbn,mob,chow_liu
DATASETS := adult,connect4,dna,mushrooms,nips,ocr_letters,web

.PHONY: run install test lint tables reproduce verify bench

run: .venv/.installed
	$(BIN)/made-bench train -m model=made,nade,deep_nade dataset=digits recipe=short results_dir=outputs/demo
	@$(BIN)/python -m scripts.report results_dir=outputs/demo

install: .venv/.installed

test: .venv/.installed
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/.bench
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

tables: .venv/.installed
	@$(BIN)/python -m scripts.report $(ARGS)

reproduce: .venv/.installed
	$(BIN)/made-bench train -m model=$(MODELS) dataset=$(DATASETS) seed=0,1,2 hydra/launcher=joblib results_dir=outputs/reproduce $(ARGS)
	@$(BIN)/python -m scripts.report results_dir=outputs/reproduce

verify: .venv/.installed
	@$(BIN)/python -m scripts.verify $(CELL)

bench: .venv/.bench
	@$(BIN)/python -m scripts.bench $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e '.[dev]'
	@touch $@

.venv/.bench: .venv/.installed
	$(INSTALL) -e '.[bench]'
	@touch $@
