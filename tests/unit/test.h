/* tests/unit/test.h: cmocka, with what it needs included first. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* For a call that returns 0 or -1 and fills `err`. */
#define assert_ok(call, err)                                                                                 \
	do {                                                                                                 \
		if ((call) < 0)                                                                              \
			fail_msg("%s", (err).message);                                                       \
	} while (0)

#define assert_contains(text, part)                                                                          \
	do {                                                                                                 \
		if (!strstr((text), (part)))                                                                 \
			fail_msg("'%s' does not hold '%s'", (text), (part));                                 \
	} while (0)
