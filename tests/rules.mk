# Tests and linters.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*/*_test.c))
VENV := build/venv
TRACKED = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
C_FILES = $(call TRACKED,'*.c' '*.h' 'project/*.cpp' ':!tests/data')
PYTHON_FILES = $(call TRACKED,'*.py' ':!bench/cases' ':!tests/data' ':!tests/demo')
SCRIPTS = $(sort $(call TRACKED,'*.sh' ':!tests/data') $(shell git grep -lIE '^.!/(bin/|usr/bin/env )(ba)?sh' -- \
	':!tests/data' ':!*.c' ':!*.h' ':!*.py' ':!*.md' ':!*.diff'))
FILES ?= $(call TRACKED,'*.c' ':!bench/cases' ':!tests/projects' ':!tests/data' ':!tests/tsan.c')

$(BUILD)/tests/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libassay.a
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lcmocka

# The tests start assay thousands of times, and with the sanitizers linked in it starts sooner. CI needs no
# more debugging information than a stack trace does.
ifdef SANITIZE
CFLAGS += $(if $(CI),-g1)
LDFLAGS += -static-libasan -static-libubsan -no-pie
$(BUILD)/assay $(UNIT_TESTS): $(BUILD)/tests/asan.o
endif

$(VENV)/ready: tests/requirements.txt
	/usr/bin/python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

# The packages come first and in a make of their own, since the build asks pkg-config about them.
test:
	@.ci/install .ci/packages .ci/packages-test
	@$(MAKE) --no-print-directory -j $$(nproc) $(BUILD)/assay $(UNIT_TESTS) $(VENV)/ready
	@ASSAY_BINARY=$(BUILD)/assay TESTS=tests tests/run $(UNIT_TESTS)
	@tests/run-cases --if-changed

test-cases:
	@.ci/install .ci/packages .ci/packages-test
	@$(MAKE) --no-print-directory $(VENV)/ready
	@tests/run-cases

# The unit tests, and the end-to-end tests in which assay runs several threads, under ThreadSanitizer.
THREADED_TESTS ?= tests/referee tests/review tests/lab tests/cli/test_mcp.py tests/bench/test_bench.py
# ThreadSanitizer holds a signal back from a thread that waits for a mutex, as a review does during set-up.
THREADED_OPTIONS := -k 'not set-up-SIGINT and not set-up-SIGTERM'
RACE_REPORTS := $(CURDIR)/$(BUILD)/races

ifdef THREADS
$(BUILD)/tests/tsan.o: CPPFLAGS += -DRACE_REPORTS='"$(RACE_REPORTS)"'
$(BUILD)/assay $(UNIT_TESTS): $(BUILD)/tests/tsan.o

test-threads: $(BUILD)/assay $(UNIT_TESTS) $(VENV)/ready
	@rm -rf '$(RACE_REPORTS)' && mkdir '$(RACE_REPORTS)'
	@ASSAY_BINARY=$(BUILD)/assay TESTS='$(THREADED_TESTS)' PYTEST_ADDOPTS="$(THREADED_OPTIONS)" \
		tests/run $(UNIT_TESTS); status=$$?; ! grep -rh '' '$(RACE_REPORTS)' && exit $$status
else
test-threads:
	@.ci/install .ci/packages .ci/packages-test
	@$(MAKE) --no-print-directory -j $$(nproc) test-threads THREADS=1
endif

demo:
	@.ci/install
	@echo "Building $(BUILD)/assay"
	@$(MAKE) -j $$(nproc) $(BUILD)/assay >/dev/null
	@tests/demo/run $(BUILD)/assay $(BUILD)/demo

# The guest is not measured: it runs where nothing can be written back.
coverage:
	@.ci/install .ci/packages-develop
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory test COVERAGE=1
	gcovr --root . --exclude tests/ --gcov-ignore-parse-errors --fail-under-line 85 build/coverage

FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,fuzz-%,$(wildcard tests/fuzz/*_fuzz.c))

$(BUILD)/tests/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/libassay.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

fuzz:
	@.ci/install .ci/packages .ci/packages-develop
	@$(MAKE) --no-print-directory -j $$(nproc) $(FUZZERS) FUZZ=1

$(FUZZERS): fuzz-%: $(BUILD)/tests/%_fuzz
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -artifact_prefix=$(BUILD)/ $(BUILD)/corpus/$* \
		$(wildcard tests/data/seeds/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

format: $(VENV)/ready
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format --quiet $(PYTHON_FILES)

# The analyser's own budget of 225,000 steps for each function takes many times as long.
TIDY_STEPS ?= 10000
# These checks are for other languages and systems, but slow every step. The compiler's own warning finds the
# same reserved identifiers as the check for them, at a fraction of the cost.
FOREIGN_ANALYSES := osx optin.osx fuchsia webkit cplusplus optin.cplusplus optin.mpi nullability \
	apiModeling.llvm apiModeling.google
TIDY_SKIPPED := $(FOREIGN_ANALYSES:%=-clang-analyzer-%.*,) -bugprone-reserved-identifier
TIDY_FLAGS = $(subst ','\'',$(LANGUAGE)) -Wreserved-identifier -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS)

tidy:
	@printf '%s\n' $(FILES) | GLIBC_TUNABLES=glibc.malloc.hugetlb=1 xargs -P $$(nproc) -n 4 \
		sh -c 'clang-tidy --quiet --checks="$(TIDY_SKIPPED)" "$$@" -- $(TIDY_FLAGS)' sh

lint: lint-quick tidy

lint-quick: $(VENV)/ready
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck $(SCRIPTS)
	@$(VENV)/bin/ruff check --quiet --no-cache .
	@$(VENV)/bin/ruff format --quiet --no-cache --check $(PYTHON_FILES)
	@$(VENV)/bin/mypy --strict --no-error-summary --cache-dir=/dev/null $(call TRACKED,'project/*.py')
	@.ci/check-includes
	@clang-tidy --quiet --checks='-clang-analyzer-*' project/syntax/toml.cpp -- $(CXX_LANGUAGE) -fno-caret-diagnostics

.PHONY: test test-cases test-threads demo coverage fuzz $(FUZZERS) format tidy lint lint-quick
