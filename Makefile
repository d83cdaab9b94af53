PYTHON ?= python3
# The torch that goes into .venv. `make TORCH=torch` takes the newest release.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: run test check-install reference results clean

run: .venv/.ready
	$(BIN)/allennlp train training_configs/cnn_bidaf.jsonnet --include-package mc_plugins -s runs/sample --force
	$(BIN)/allennlp predict runs/sample/model.tar.gz fixtures/sample/requests.jsonl
	$(BIN)/mc-reader answer --question 'Who built the mill?' --passage 'The mill was built by Ada Fenn in 1821.'

test: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

check-install:
	PYTHON='$(PYTHON)' TORCH='$(TORCH)' .ci/check-install

reference: .venv/.ready
	$(BIN)/python docs/make_reference.py > docs/reference.md

results: .venv/.ready
	$(BIN)/python docs/make_results.py

clean:
	rm -rf .venv build *.egg-info

.venv/.ready: setup.cfg setup.py mc_reader/pyproject.toml requirements/allennlp.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[documents,serve,research,parquet,stock,dev]'
	touch $@
