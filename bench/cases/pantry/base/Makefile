CFLAGS = -std=c11 -g -Wall -Wextra -Wshadow
CPPFLAGS = -D_POSIX_C_SOURCE=200809L -Iinclude
OBJECTS = $(patsubst src/%.c,build/%.o,$(wildcard src/*.c))

build/libpantry.a: $(OBJECTS)
	$(AR) rcs $@ $^

build/%.o: src/%.c $(wildcard include/*.h src/*.h)
	@mkdir -p build
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

build/pantry_test: tests/pantry_test.c build/libpantry.a
	$(CC) $(CPPFLAGS) $(CFLAGS) $^ -o $@

test: build/pantry_test
	build/pantry_test

clean:
	rm -rf build

.PHONY: test clean
