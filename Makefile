PYTHON ?= python3

LOCK = tests/requirements.lock
# The tests make thousands of repositories, which is faster in memory where there is room to run hooks.
IN_MEMORY = $(shell findmnt -nb -o AVAIL,OPTIONS /dev/shm 2>/dev/null | awk '$$1 > 4e9 && !/noexec/ { print "TMPDIR=/dev/shm"; exit }')

.PHONY: test installs histories lowest newest lock demo lint bench docs clean

test: .venv/.ready
	$(IN_MEMORY) .venv/bin/pytest -n auto --ignore tests/test_distribution.py

installs: .venv/.ready
	.venv/bin/pytest -n auto tests/test_distribution.py

histories: .venv/.ready
	HISTORIES=2000 .venv/bin/pytest -n auto tests/engine/test_random_histories.py
	HISTORIES=200 .venv/bin/pytest -n auto tests/engine/test_team_histories.py

lowest: .venv-lowest/.ready
	.venv-lowest/bin/pytest -n auto tests/core tests/formats tests/sql tests/sealing tests/checks tests/tasks tests/test_version_1.py \
		-k 'not (test_command.py or test_tests.py or test_sealed_code.py)'

newest:
	rm -rf .venv-newest
	$(MAKE) .venv-newest/.ready
	.venv-newest/bin/pytest -n auto --ignore tests/test_distribution.py

lock: .venv-lock/.ready
	.venv-lock/bin/uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file $(LOCK) $(UPGRADE)

demo: .venv-demo/.ready
	.venv-demo/bin/receipt-checker demo

lint: .venv/.ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: .venv-bench/.ready
	.venv-bench/bin/pip install --quiet --no-deps --force-reinstall .
	.venv-bench/bin/python tests/benchmarks/run.py $(ONLY)

docs: .venv/.ready
	.venv/bin/python docs/generate.py

clean:
	rm -rf .venv .venv-* dist

.venv/.ready .venv-lowest/.ready: $(LOCK)
.venv/.ready: WHAT = --requirement $(LOCK) --editable '.[test]'
.venv-lowest/.ready: WHAT = --no-compile --editable . $$(grep -E '^(hypothesis|pytest)' $(LOCK)) $$($(PYTHON) tests/lowest.py)
.venv-newest/.ready: WHAT = --editable '.[test]'
.venv-lock/.ready: WHAT = uv
.venv-demo/.ready: WHAT = --editable .
.venv-bench/.ready: WHAT = '.[bench]'

%/.ready: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet $(WHAT)
	touch $@
