PYTHON ?= python3

.PHONY: test installs histories lowest demo lint bench schemas clean

test: .venv/.ready
	.venv/bin/pytest -n auto --ignore tests/test_distribution.py

installs: .venv/.ready
	.venv/bin/pytest -n auto tests/test_distribution.py

histories: .venv/.ready
	HISTORIES=1000 .venv/bin/pytest -n auto tests/gates/test_team_histories.py

lowest: .venv-lowest/.ready
	.venv-lowest/bin/pytest -n auto tests/formats tests/checks tests/tasks tests/test_version_1.py

demo: .venv-demo/.ready
	.venv-demo/bin/receipt-checker demo

lint: .venv/.ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: .venv-bench/.ready
	.venv-bench/bin/pip install --quiet --no-deps --force-reinstall .
	.venv-bench/bin/python tests/benchmarks/run.py $(ONLY)

schemas: .venv/.ready
	for name in task policy receipt; do .venv/bin/receipt-checker schema $$name > docs/schemas/$$name.schema.json; done

clean:
	rm -rf .venv .venv-lowest .venv-demo .venv-bench dist

.venv/.ready: WHAT = --editable '.[test]'
.venv-lowest/.ready: WHAT = --no-compile --editable . hypothesis pytest pytest-xdist $$($(PYTHON) tests/lowest.py)
.venv-demo/.ready: WHAT = --editable .
.venv-bench/.ready: WHAT = '.[bench]'

%/.ready: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet $(WHAT)
	touch $@
