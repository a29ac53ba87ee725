# `make` builds, `make test` and `make demo` also set the machine up; AGENTS.md lists the rest.

BUILD := build$(if $(SANITIZE),/sanitize)$(if $(THREADS),/threads)$(if $(COVERAGE),/coverage)$(if $(FUZZ),/fuzz)
LIBRARIES := libcurl libcjson libgit2 libpcre2-8 libarchive nettle expat yaml-0.1 tomlplusplus
LEAST_LIBGIT2 := 1.4
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers $(if $(CI),-Werror)

CFLAGS ?= -O2 -g -fstack-protector-strong -D_FORTIFY_SOURCE=2
ifdef SANITIZE
CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
ifdef THREADS
CFLAGS := -O1 -g -fsanitize=thread
endif
ifdef COVERAGE
CFLAGS := -O0 -g --coverage -fprofile-update=atomic
endif
ifdef FUZZ
CC := clang
CXX := clang++
CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
endif
# A plain char is unsigned on arm64 unless we ask, and what is tested on one processor must hold on the other.
LANGUAGE := -std=gnu11 -fsigned-char -D_GNU_SOURCE -I. -DBUILD_FOLDER='"$(BUILD)"' $(WARNINGS)
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lstdc++ -pthread -lm

# bench/cases holds the projects that are reviewed, and sandbox/guest is a program of its own.
FOLDERS := util patch llm sandbox prompts repo project agent report bench cli
SOURCES := $(sort $(shell find $(FOLDERS) -name '*.c' -not -path 'bench/cases/*' -not -path 'sandbox/guest/*'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/project/syntax/toml.o

all: $(BUILD)/assay

$(BUILD)/assay: $(BUILD)/cli/main.o $(BUILD)/libassay.a
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,relro,--as-needed -o $@ $^ $(LDLIBS)

$(BUILD)/libassay.a: $(filter-out %/cli/main.o,$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The compiler would complain of a library that is missing or too old only much later, and less clearly.
$(OBJECTS): | $(BUILD)/libraries-found
$(BUILD)/libraries-found:
	@pkg-config --print-errors --exists $(LIBRARIES) || \
		{ echo "A library is missing. Run .ci/install, which installs or lists what is needed." >&2; exit 1; }
	@pkg-config --atleast-version $(LEAST_LIBGIT2) libgit2 || \
		{ echo "assay needs libgit2 $(LEAST_LIBGIT2) or later, and found $$(pkg-config --modversion libgit2)." \
			"docs/installing.md says how to build with a newer one." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf build

include $(sort $(shell find $(FOLDERS) tests -name rules.mk -not -path 'bench/cases/*'))
-include $(shell find $(BUILD) -type f -name '*.d' -not -path '*/venv/*' 2>/dev/null)

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
