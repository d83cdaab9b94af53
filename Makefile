PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# uv compiles no bytecode, so Python must keep its own, or every process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test check-install reference results reader clean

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
	PYTHON='$(PYTHON)' .ci/check-install

reference: .venv/.ready
	$(BIN)/python docs/make_reference.py > docs/reference.md

results: .venv/.ready
	$(BIN)/python docs/make_results.py

# The model card says what the folder more-train must hold.
reader: export MC_DATA ?= squad-v1.1
reader: .venv/.ready
	$(BIN)/python -m mc_plugins.invented more-train/invented.json
	$(BIN)/allennlp train fast_cnn -s runs/reader/first
	$(BIN)/allennlp export runs/reader/first/model.tar.gz runs/reader/first-exported
	MC_READER=runs/reader/first-exported $(BIN)/allennlp train training_configs/shipped/network.jsonnet -s runs/reader/network
	$(BIN)/allennlp export runs/reader/network/model.tar.gz runs/reader/network-exported
	MC_READER=runs/reader/network-exported $(BIN)/allennlp train training_configs/shipped/tables.jsonnet -s runs/reader/tables
	$(BIN)/allennlp export runs/reader/tables/model.tar.gz runs/reader/tables-exported
	MC_READER=runs/reader/tables-exported $(BIN)/allennlp train training_configs/shipped/skimmer.jsonnet -s runs/reader/skimmer
	$(BIN)/allennlp export runs/reader/skimmer/model.tar.gz mc_reader/shipped --force

clean:
	rm -rf .venv build *.egg-info

# uv fetches and unpacks torch's gigabytes side by side, where pip takes minutes.
.venv/.ready: .python-version setup.cfg setup.py mc_reader/pyproject.toml requirements/allennlp.txt
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[documents,serve,research,parquet,stock,dev]'
	touch $@
