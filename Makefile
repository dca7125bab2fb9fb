PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DEMO := $(BIN)/classwise report sample_runs/faults --title "Machine faults" --slice site
MESSAGES := $(BIN)/classwise report sample_runs/messages --title "Support messages" \
  --show text --find-slices --slice plan
DIGITS := $(BIN)/classwise report sample_runs/digits --title "Handwritten digits" \
  --baseline logistic --truth sample_runs/digit_images.parquet --show image
SUITE := $(BIN)/classwise report sample_runs/suite/* --test-sets --title "Support messages"
SWEEP := $(BIN)/classwise report sample_runs/sweep --title "Forests for digits" \
  --run-info sample_runs/sweep/info.csv --trade-off nodes

.PHONY: demo test test-lowest lint bench simulations samples pictures
.PRECIOUS: $(VENV)/with-%

# Without Pango the PDF is skipped, with the command that installs it; any other failure counts.
demo: $(VENV)/installed
	mkdir -p demo
	$(DEMO) -o demo/report.html
	$(MESSAGES) -o demo/messages.html >/dev/null && echo "Wrote demo/messages.html"
	$(DIGITS) -o demo/digits.html >/dev/null && echo "Wrote demo/digits.html"
	$(SUITE) -o demo/suite.html >/dev/null && echo "Wrote demo/suite.html"
	$(SWEEP) -o demo/sweep.html >/dev/null && echo "Wrote demo/sweep.html"
	@$(DEMO) -o demo/report.pdf >/dev/null && echo "Wrote demo/report.pdf" \
	  || ! $(BIN)/python -c "import weasyprint" >/dev/null 2>&1

test: $(VENV)/with-test
	$(BIN)/pytest -n 2 --dist loadfile

# The tests again, in an environment that has each dependency at its floor in pyproject.toml.
test-lowest:
	mkdir -p build
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",.*/\1==\2/p' pyproject.toml >build/floors.txt
	PIP_CONSTRAINT=build/floors.txt $(MAKE) test VENV=build/lowest

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Compiled first, as pip compiles what it installs, the peers included.
bench: $(VENV)/with-bench
	$(BIN)/python -m compileall -q src
	for name in peers library formats breadth engines logs multi_label; do $(BIN)/python benchmarks/$$name.py || exit; done

simulations: $(VENV)/with-bench
	for name in coverage noise intervals gate suites slice_search label_noise; do $(BIN)/python benchmarks/$$name.py || exit; done

samples: $(VENV)/with-test
	$(BIN)/python sample_runs/generate.py
	$(BIN)/python sample_runs/feedback.py

pictures: $(VENV)/with-test
	$(BIN)/python docs/pictures.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# An extra of pyproject.toml.
$(VENV)/with-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
