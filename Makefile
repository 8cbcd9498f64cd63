# Short names for scripts/run.py.
PYTHON ?= python3
EXTRAS ?=
RUN := $(PYTHON) scripts/run.py --extras "$(EXTRAS)"

# These reach the shell as variables, so that quotes and dollar signs in them stay text.
override DIR := $(value DIR)
override Q := $(value Q)
export DIR Q

.PHONY: demo test lint lock

demo:
	@$(RUN) -- demo "$$DIR" "$$Q"

test lint:
	@$(RUN) $@

# Pins whatever is installed now. Upgrade with pip first, and run the tests.
lock:
	.venv/bin/pip freeze --exclude-editable | grep -Eiv '^(torch|triton|nvidia-|cuda-)' > requirements.lock
