PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# uv compiles no bytecode, so Python must keep its own, or every process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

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
	PYTHON='$(PYTHON)' .ci/check-install

reference: .venv/.ready
	$(BIN)/python docs/make_reference.py > docs/reference.md

results: .venv/.ready
	$(BIN)/python docs/make_results.py

clean:
	rm -rf .venv build *.egg-info

# uv fetches and unpacks torch's gigabytes side by side, where pip takes minutes.
.venv/.ready: .python-version setup.cfg setup.py mc_reader/pyproject.toml requirements/allennlp.txt
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[documents,serve,research,parquet,stock,dev]'
	touch $@
