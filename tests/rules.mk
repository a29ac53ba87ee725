# Tests and linters.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
VENV := build/venv
TRACKED = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
FILES ?= $(call TRACKED,'*.c' ':!bench/cases' ':!tests/projects' ':!tests/data' ':!tests/demo')

$(BUILD)/tests/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libassay.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lcmocka

$(VENV)/ready: tests/requirements.txt
	/usr/bin/python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

format:
	clang-format -i $(call TRACKED,'*.c' '*.h' ':!bench/cases' ':!tests/data')

tidy:
	@printf '%s\n' $(FILES) | xargs -P $$(nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE) -fno-caret-diagnostics

.PHONY: format tidy
