PYTHON ?= python3
PORT ?= 8000
BIN = .venv/bin
INSTALLED = .venv/installed

.PHONY: install demo lint test bench pins

install: $(INSTALLED)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--constraint constraints.txt --build-constraint constraints.txt --editable '.[cluster,dev]'
	touch $@

# The invented institute of the tutorial, in a temporary folder.
demo: install
	@demo=$$(mktemp -d) && trap 'rm -rf "$$demo"' EXIT && trap exit INT TERM && \
	PATH="$(abspath $(BIN)):$$PATH" && cd "$$demo" && \
	if said=$$(exec 2>&1; scholarcat init --demo && scholarcat add records); \
	then scholarcat build && scholarcat serve --port $(PORT); else echo "$$said"; exit 1; fi

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Files are dealt out in the order of collection, which starts with the slow `oracle` tests.
# `make test ARGS="-m 'not oracle'"` leaves those out.
test: install
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# `make bench ARGS="jobs help"` measures only those rows; `ARGS=--help` lists them all.
bench: install
	@$(BIN)/python benchmarks/aims.py $(ARGS)

# Pins what pyproject.toml has gained. `make pins ARGS=--upgrade` also renews the other pins.
pins: | $(BIN)/uv
	printf 'hatchling\nuv\n' | $(BIN)/uv pip compile --quiet pyproject.toml - --all-extras \
		--universal --python-version 3.11.5 --no-annotate --custom-compile-command 'make pins' \
		--output-file constraints.txt $(ARGS)
