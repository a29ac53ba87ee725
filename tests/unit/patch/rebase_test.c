/* Carrying a change over to a later version of its file. */
#include "patch/rebase.h"
#include "tests/unit/fixture.h"
#include "util/lines.h"

#define BODY(third, fourth) "  one\n  two\n  " third "\n  " fourth "\n  five\n  six\n  seven\n"
#define BUGGY BODY("three", "bug")
#define FIXED BODY("three", "fix")
#define FLAT(value) "host=a\nuser=b\nport=" value "\nmode=c\n"

struct row {
	const char *before, *after, *present, *wanted;
};

static int rebase(struct buf *out, const struct row *row, struct error *err)
{
	return rebase_change(out, span_of(row->before), span_of(row->after), span_of(row->present), err);
}

TEST(a_change_follows_its_lines)
{
	static const struct row rows[] = {
		{"f:\n" BUGGY, "f:\n" FIXED, "new\n\nf:\n" BUGGY "end\n", "new\n\nf:\n" FIXED "end\n"},
		{"f:\n" BUGGY, "f:\n" FIXED, "f(x):\n" BUGGY, "f(x):\n" FIXED},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" BUGGY "g:\n" BUGGY, "f:\n" FIXED "g:\n" BUGGY},
		{"f:\n" BUGGY, "f:\n" FIXED, "g:\n" BUGGY "f:\n" BUGGY, "g:\n" BUGGY "f:\n" FIXED},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" FIXED, "f:\n" FIXED},
		{"a\nb\nc\n", "A\nb\nC\n", "A\nb\nc\n", "A\nb\nC\n"},
		{"a\n", "A\n", "top\na\nend\n", "top\nA\nend\n"},
		{"a\nb\n", "a\nx\ny\nb\n", BOM "a\r\nb\r\n", BOM "a\r\nx\r\ny\r\nb\r\n"},
		{"a\r\nb\r\nc", "a\r\nb\r\nC", "A\nb\nc", "A\nb\nC"},
		{"", "a\n", "", "a\n"},
		{"a\nb\nc\n", "a\nc\n", "a\nb\nc\nd\n", "a\nc\nd\n"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_BUF got = {0};
		struct error err;

		assert_ok(rebase(&got, &rows[i], &err), err);
		assert_string_equal(buf_text(&got), rows[i].wanted);
	}
}

TEST(a_change_never_lands_on_a_lookalike)
{
	static const struct row rows[] = {
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" BODY("three", "mine"), "has changed at line 5"},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" BODY("mine", "bug"), "has changed at line 4"},
		{"a\nb\n", "a\nguard\nb\n", "a\nmine\nb\n", "has changed at line 2"},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" BODY("three", "mine") "g:\n" BUGGY, "has"},
		{"f:\n" BUGGY, "f:\n" FIXED, "g:\n" BUGGY "f:\n" BODY("three", "mine"), "has"},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n" BODY("my", "own") "g:\n" BUGGY, "copied or moved"},
		{"f:\n" BUGGY, "f:\n" FIXED, "f:\n  rewritten\ng:\n" BUGGY, "copied or moved"},
		{"f:\n" BUGGY "g:\n" BUGGY, "f:\n" BUGGY "g:\n" FIXED, "f:\n" BUGGY, "has"},
		{"f:\n" BUGGY "g:\n" BUGGY, "f:\n" FIXED "g:\n" BUGGY, "g:\n" BUGGY "f:\n" BUGGY,
		 "copied or moved"},
		{"[a]\n" FLAT("1"), "[a]\n" FLAT("2"), "[a]\nhost=a\nport=3\n[b]\n" FLAT("1"),
		 "copied or moved"},
		{"a\nb\nc\n", "é\nb\nc\n", "a\nb\n\xe9\n", "has changed its encoding"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_BUF got = {0};
		struct error err;

		if (rebase(&got, &rows[i], &err) == 0)
			fail_msg("row %zu gave:\n%s", i, buf_text(&got));
		assert_contains(err.message, rows[i].wanted);
	}
}

/* Every line is distinct, so each merge has one right answer. */
TEST(changes_that_lie_apart_both_survive)
{
	uint64_t seed = 4;

	for (int round = 0; round < 2000; round++) {
		AUTO_BUF before = {0};
		AUTO_BUF after = {0};
		AUTO_BUF present = {0};
		AUTO_BUF wanted = {0};
		AUTO_BUF got = {0};
		struct error err;

		for (size_t line = roll(&seed, 12) + 1; line; line--) {
			size_t sides = roll(&seed, 4), fate = roll(&seed, 3);
			AUTO_FREE char *old = xformat("old %zu\nkept %zu\n", line, line);
			const char *new = fate == 1 ? old : strchr(old, '\n') + 1;
			AUTO_FREE char *added = fate ? xformat("new %zu\n", line) : xstrdup("");

			buf_puts(&before, old);
			buf_printf(&after, "%s%s", sides & 1 ? added : "", sides & 1 ? new : old);
			buf_printf(&present, "%s%s", sides & 2 ? added : "", sides & 2 ? new : old);
			buf_printf(&wanted, "%s%s", sides ? added : "", sides ? new : old);
		}
		assert_ok(rebase_change(&got, buf_span(&before), buf_span(&after), buf_span(&present), &err),
			  err);
		assert_string_equal(buf_text(&got), buf_text(&wanted));
	}
}

TEST(a_change_is_done_whatever_happened_beside_it)
{
	assert_true(rebase_is_done(span_of("a\nb\n"), span_of("A\nb\n"), span_of("A\r\nB\r\n")));
	assert_false(rebase_is_done(span_of("a\nb\n"), span_of("A\nb\n"), span_of("a\nB\n")));
	assert_true(rebase_is_done(span_of("a\nb\nc\n"), span_of("a\nc\n"), span_of("a\nc\nd\n")));
	assert_false(rebase_is_done(span_of("a\nb\nc\n"), span_of("a\nc\n"), span_of("b\n")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_change_follows_its_lines),
		cmocka_unit_test(a_change_never_lands_on_a_lookalike),
		cmocka_unit_test(changes_that_lie_apart_both_survive),
		cmocka_unit_test(a_change_is_done_whatever_happened_beside_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
