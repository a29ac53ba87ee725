/* util/embed.h: compiles a file into the binary. Name the file in a rules.mk too, so that make knows. */
#pragma once

#include "util/span.h"

/* Defines `static struct span name(void)`. A NUL follows the bytes, so text serves as a string too. */
#define EMBED(name, path)                                                                                    \
	__asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name "_end:\n"             \
		".byte 0\n.popsection");                                                                     \
	extern const char name##_start[] __attribute__((visibility("hidden")));                              \
	extern const char name##_end[] __attribute__((visibility("hidden")));                                \
	static struct span name(void)                                                                        \
	{                                                                                                    \
		return (struct span){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start};         \
	}
