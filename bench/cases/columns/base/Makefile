CFLAGS = -std=c11 -g -Wall -Wextra -Wshadow
CPPFLAGS = -D_POSIX_C_SOURCE=200809L
OBJECTS = $(patsubst src/%.c,build/%.o,$(wildcard src/*.c))

build/columns: $(OBJECTS)
	$(CC) $(CFLAGS) $^ -o $@

build/%.o: src/%.c $(wildcard src/*.h)
	@mkdir -p build
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

test: build/columns
	sh tests/run.sh

clean:
	rm -rf build

.PHONY: test clean
