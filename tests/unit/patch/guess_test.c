/* tests/unit/patch/guess_test.c: the guesses that are made only about fixes, whose results are tested. */
#include "patch/blend.h"
#include "patch/patch.h"
#include "tests/unit/fixture.h"

#define HUNK "@@\n a\n-b\n+c\n"
#define UPDATE "*** Update File: f\n"

static void assert_tidied(const char *text, const char *wanted)
{
	AUTO_BUF tidy = {0};

	v4a_tidy(&tidy, span_of(text), "f", "/top");
	assert_string_equal(buf_text(&tidy), wanted);
}

TEST(markers_may_be_decorated_or_missing)
{
	for (const char *const *text =
		     STRINGS("*** Begin Patch ***\n*** Update File: f ***\n" HUNK "*** End Patch ***",
			     "**begin patch**\r\n**Update file:** `/top/f`\r\n" HUNK "+*** End Patch\n",
			     "Here:\n- a fix\n```diff\n" PATCH(UPDATE HUNK) "```\nThat is all.", UPDATE HUNK,
			     HUNK, "*** Begin Patch\\n*** Update File: f\\n@@\\n a\\n-b\\n+c\\n*** End Patch",
			     "diff --git a/f b/f\nindex 12..34 100644\n--- a/f\n+++ b/f\n" HUNK,
			     PATCH(UPDATE "--- a/f\n+++ b/f\n" HUNK), PATCH(UPDATE "@@def g\na\n-b\n+c\n"));
	     *text; text++)
		assert_tidied(*text, PATCH(UPDATE HUNK));
	assert_tidied(PATCH(UPDATE HUNK) PATCH("*** Add File: g\nx\n y\n"),
		      PATCH(UPDATE HUNK "*** Add File: g\n+x\n+ y\n"));
	assert_tidied(
		"--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+x\n--- a/h\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n",
		PATCH("*** Add File: g\n+x\n*** Delete File: h\n"));
	assert_tidied("Use c in place of b.", "");
}

static int read_twice_over(void *context, const char *path, struct content *out, struct error *err)
{
	(void)context, (void)path, (void)err;
	out->exists = true;
	buf_puts(&out->bytes, "def g():\nb\n1\n2\n3\n4\n5\n6\ndef h():\nb\n");
	return 0;
}

/* Gives the end of the patched file, or the error. */
static char *planned(const char *patch, const struct patch_site *site)
{
	AUTO_EDITS edits = {0};
	struct error err;

	if (v4a_plan(&edits, span_of(patch), &(struct patch_source){read_twice_over, NULL, site}, &err) < 0)
		return xstrdup(err.message);
	return xstrdup(strstr(buf_text(&edits.items->after.bytes), "def h"));
}

TEST(only_a_site_settles_a_doubtful_hunk)
{
	const struct {
		const char *patch;
		const struct patch_site *site;
		const char *wanted;
	} rows[] = {
		{PATCH(UPDATE "-b\n+c\n"), &(struct patch_site){"f", 10}, "h():\nc\n"},
		{PATCH(UPDATE "-b\n+c\n"), &(struct patch_site){"f", 1}, "h():\nb\n"},
		{PATCH(UPDATE "@@ def h\n-b\n+c\n"), &(struct patch_site){"f", 9}, "h():\nc\n"},
		{PATCH(UPDATE "-b\n+c\n"), &(struct patch_site){"f", 6}, "ambiguous"},
		{PATCH(UPDATE "-b\n+c\n"), &(struct patch_site){"other", 10}, "ambiguous"},
		{PATCH(UPDATE "@@ def h\n+c\n"), &(struct patch_site){"f", 9}, "matches no whole line"},
		{PATCH(UPDATE "-b\n+c\n"), NULL, "ambiguous"},
		{PATCH(UPDATE "@@ def h\n-6\n+c\n"), NULL, "matches no whole line"},
		{"*** Begin Patch ***\n" UPDATE "-6\n*** End Patch", NULL, "and is '*** Begin Patch ***'"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *outcome = planned(rows[i].patch, rows[i].site);

		assert_contains(outcome, rows[i].wanted);
	}
}

TEST(blends_what_a_person_would)
{
	static const struct {
		const char *base, *ours, *theirs, *wanted;
	} rows[] = {
		{"if a > 1: f(2)\n", "if a >= 1: f(2)\n", "if a > 1: f(3)\n", "if a >= 1: f(3)\n"},
		{"a\nb\nc\n", "A\nB\nc\n", "a\nB\nC\n", "A\nB\nC\n"},
		{"a\n", "if x:\n stop\na\n", "if y:\n stop\na\n", "if x:\n stop\nif y:\n stop\na\n"},
		{"use a\n\nf\ng\n", "use z\nuse a\n\nF\ng\n", "use a\nuse y\nuse z\n\nf\nG\n",
		 "use z\nuse a\nuse y\n\nF\nG\n"},
		{"(\n\ta\n)\n", "(\n\ta\n\tb\n)\n", "(\n\ta\n\tb\n\tc\n)\n", "(\n\ta\n\tb\n\tc\n)\n"},
		{"f:\n a\ng:\n b\n", "f:\n x\n a\ng:\n b\n", "f:\n a\ng:\n x\n b\n",
		 "f:\n x\n a\ng:\n x\n b\n"},
		{"", "a\n", "b\n", "a\nb\n"},
		{"x = 1\n", "x = 2\n", "x = 3\n", NULL},
		{"f(a)\n", "f(a, b)\n", "f(a, c)\n", NULL},
		{"a b\n", "", "a c\n", NULL},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_BUF out = {0};
		bool blended = blend_lines(&out, span_of(rows[i].base), span_of(rows[i].ours),
					   span_of(rows[i].theirs));

		assert_string_equal(blended ? buf_text(&out) : "conflict",
				    rows[i].wanted ? rows[i].wanted : "conflict");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(markers_may_be_decorated_or_missing),
		cmocka_unit_test(only_a_site_settles_a_doubtful_hunk),
		cmocka_unit_test(blends_what_a_person_would),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
