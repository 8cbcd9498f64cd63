PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
DEMO := FINDWELL_HOME=.demo $(BIN)/findwell --config config.toml

# These reach the shell as variables, so that quotes and dollar signs in them stay text.
override DIR := $(or $(value DIR),examples/sample)
override Q := $(value Q)
export DIR Q

.PHONY: demo test lint lock

demo: $(INSTALLED)
	@$(DEMO) index "$$DIR"
	@ask() { printf '\n? %s\n\n' "$$2"; $(DEMO) search --path "$$DIR" --limit "$$1" -- "$$2"; }; \
	if [ -n "$$Q" ]; then ask 3 "$$Q"; \
	elif [ "$$DIR" != examples/sample ]; then echo 'Now add a question: make demo DIR=… Q="…"'; \
	else ask 1 "What should I do about error E04?" && \
		ask 1 "How long is the warranty on the washing machine?" && \
		ask 1 "洗濯槽はどのくらいの頻度で掃除しますか" && \
		ask 1 "Một năm được nghỉ bao nhiêu ngày phép?"; fi

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright

# Pins whatever is installed now. Upgrade with pip first, and run the tests.
lock:
	$(BIN)/pip freeze --exclude-editable | grep -Eiv '^(torch|triton|nvidia-|cuda-)' > requirements.lock

# torch goes first and alone, so that a CPU build which is installed or at hand is kept.
$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check torch==2.13.0
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[$(EXTRAS)]'
	touch $@
