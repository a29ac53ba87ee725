/* Planning and emitting patches, in memory. The scenarios on disk are in disk_test.c. */
#include "patch/patch.h"
#include "tests/unit/fixture.h"
#include "util/lines.h"
#include "util/redact.h"

#define UPDATE(hunks) PATCH("*** Update File: f\n" hunks)
#define MASK "\xef\xbf\xbd"
#define E_ACUTE "\xe9"
#define E_GRAVE "\xe8"

/* A tree whose only file is "f". */
static int read_f(void *bytes, const char *path, struct content *out,
		  struct error *err __attribute__((unused)))
{
	out->exists = streq(path, "f");
	if (out->exists)
		buf_add(&out->bytes, *(struct span *)bytes);
	return 0;
}

static int plan(struct edits *out, const char *before, struct span patch, struct error *err)
{
	struct span bytes = span_of(before);

	return v4a_plan(out, patch, &(struct patch_source){read_f, &bytes}, err);
}

static void assert_gives(const char *before, const char *patch, const char *after)
{
	AUTO_EDITS edits = {0};
	struct error err;

	assert_ok(plan(&edits, before, span_of(patch), &err), err);
	assert_string_equal(edits.len ? buf_text(&edits.items->after.bytes) : before, after);
}

static void assert_refused(const char *before, const char *patch, const char *why)
{
	AUTO_EDITS edits = {0};
	struct error err = {0};

	if (plan(&edits, before, span_of(patch), &err) == 0)
		fail_msg("not refused:\n%s", patch);
	assert_int_equal(err.kind, ERROR_INPUT);
	assert_int_equal(edits.len, 0);
	assert_contains(err.message, why);
}

static void put(struct edits *edits, const char *path, const char *before, const char *after)
{
	struct edit *edit = PUSH(edits);

	*edit = (struct edit){.path = xstrdup(path), .before.exists = before, .after.exists = after};
	buf_puts(&edit->before.bytes, before);
	buf_puts(&edit->after.bytes, after);
}

static char *emit(const char *before, const char *after)
{
	AUTO_EDITS edits = {0};
	struct buf patch = {0};
	struct error err;

	put(&edits, "f", before, after);
	if (v4a_emit(&patch, &edits, span_of(""), &err) < 0)
		fail_msg("%s\nfrom '%s'\nto '%s'", err.message, before, after);
	return buf_take(&patch);
}

TEST(applies_patches_as_they_are_really_written)
{
	static const char *const rows[][3] = {
		{"a\n", "```diff\n" UPDATE("-a\n+b\n") "```\n", "b\n"},
		{"a\n", "apply_patch <<'EOF'\n" UPDATE("-a\n+b\n") "EOF", "b\n"},
		{"a\n", "\xef\xbb\xbf*** Begin Patch\r\n*** Update File: ./f\r\n-a\r\n+b\r\n*** End Patch",
		 "b\n"},
		{"a\nb\n", UPDATE("@@ -50,2 +50,2 @@ def cut_sho\n a\n-b\n+c\n"), "a\nc\n"},
		{"class A\nx\ny\n", UPDATE("@@ class A\n-x\n+1\n@@ class A\n-y\n+2\n"), "class A\n1\n2\n"},
		{"def f\nx\n", UPDATE("@@ def f\n def f\n-x\n+y\n"), "def f\ny\n"},
		{"a\nb\n", UPDATE("@@\n+end\n@@\n-a\n+A\n"), "A\nb\nend\n"},
		{"a\r\nb", UPDATE("@@\n+c\n"), "a\r\nb\r\nc"},
		{"a\nb", UPDATE(" a\n-b\n"), "a"},
		{"a", UPDATE("-a\n\\ No newline at end of file\n+a\n"), "a\n"},
		{"say \"p\rq\"\nx\n", UPDATE(" say \"p\rq\"\n-x\n+y\n"), "say \"p\rq\"\ny\n"},
		{"\xef\xbb\xbfx\n", UPDATE("-\xef\xbb\xbfx\n+\xef\xbb\xbfy\n"), "\xef\xbb\xbfy\n"},
		{"\xef\xbb\xbfx\r\n", PATCH("*** Delete File: f\n*** Add File: f\n+y\n\n+z\n\n"),
		 "\xef\xbb\xbfy\r\n\r\nz\r\n"},
		{"a\n", "*** Begin Patch\r*** Update File: f\r-a\r+b\r*** End Patch\r", "b\n"},
		{"a\n", UPDATE("-a\n+b\n*** Update File: f\n-b\n+c\n"), "c\n"},
		{"caf" E_ACUTE "\nx\n", UPDATE(" caf" MASK "\n-x\n+y\n"), "caf" E_ACUTE "\ny\n"},
		{"th" E_ACUTE " o" E_GRAVE "\n",
		 UPDATE("-th" MASK " o" MASK "\n+o" MASK " th" MASK " th" MASK "\n"),
		 "o" E_GRAVE " th" E_ACUTE " th" E_ACUTE "\n"},
		{"'" E_ACUTE "' '" E_GRAVE "' 1\n",
		 UPDATE("-'" MASK "' '" MASK "' 1\n+'" MASK "' '" MASK "' 2\n"),
		 "'" E_ACUTE "' '" E_GRAVE "' 2\n"},
		{"a\n", UPDATE("-a\n+" MASK "\n"), MASK "\n"},
		{"see [REDACTED:123abc]\n", UPDATE("+[REDACTED:123abc]\n"),
		 "see [REDACTED:123abc]\n[REDACTED:123abc]\n"},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_gives(rows[i][0], rows[i][1], rows[i][2]);
}

TEST(reads_utf16)
{
	AUTO_BUF saved = {0};
	AUTO_EDITS edits = {0};
	struct error err;

	buf_puts(&saved, "\xff\xfe");
	for (const char *at = UPDATE("-a\r\n+\xe9\r\n"); *at; at++)
		buf_add(&saved, (struct span){(char[]){*at, 0}, 2});
	assert_ok(plan(&edits, "a\n", buf_span(&saved), &err), err);
	assert_string_equal(buf_text(&edits.items->after.bytes), "\xc3\xa9\n");
}

TEST(refusals_say_how_to_mend_the_patch)
{
	static const char *const rows[][3] = {
		{"top\ndef f():\n  return 1\n", UPDATE("-top\n@@\n def f():\n-  return 2\n"),
		 "f: hunk 2 does not match; the nearest candidate is at line 2 and differs at line 3\n"
		 "  the file has:    return 1\n  the patch has:   return 2"},
		{"x\ntotal = a + b\n", UPDATE("-total = a+b\n"), "nearest candidate is at line 2"},
		{"first\n", UPDATE(" first\n-second\n"), "the file ends after line 1"},
		{"", UPDATE("-a\n"), "nothing in the file is like it"},
		{"a\nb\na\n", UPDATE("@@ -3,1 +3,1 @@\n-a\n"),
		 "f: hunk 1 is ambiguous: it matches at lines 1, 3;"},
		{"a\n", UPDATE("@@ -0,0 +1 @@\n+b\n"), "only line numbers"},
		{"def f(x):\na\n", UPDATE("@@ def f\n-a\n"), "the file has:  def f(x):"},
		{"def f\nx\ndef g\n", UPDATE("@@ def g\n-x\n"), "the nearest candidate is at line 2"},
		{"a\nb\n", UPDATE("-a\n*** End of File\n"), "the nearest candidate is at line 1"},
		{"a\nb\n", UPDATE(" a\n-\n"), "does not match"},
		{"a\nb\nc\n", UPDATE(" a\n-b\n@@\n-b\n c\n"), "hunk 2 overlaps hunk 1 at line 2"},
		{"a\n", UPDATE("@@\na\n"), "f: line 4 of the patch: each line of a hunk starts with"},
		{"a\n", UPDATE("@@\n"), "has no lines"},
		{"a\n", UPDATE("-a\n") UPDATE("+b\n"), "between one"},
		{"a\n", "--- a/f\n+++ b/f\n", "git apply"},
		{"a\n", "", "not a V4A patch"},
		{"a\n", PATCH("*** Add File: g/h\n*** Add File: g\n"), "cannot be a folder"},
		{"a\n", UPDATE("-a\n+key = [REDACTED:123abc]\n"),
		 "hunk 1 adds [REDACTED:123abc], which stands for no"},
		{E_ACUTE " " E_GRAVE "\n", UPDATE("-" MASK " " MASK "\n+" MASK "\n"), "which byte"},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_refused(rows[i][0], rows[i][1], rows[i][2]);
}

TEST(added_lines_are_indented_as_the_file_is)
{
	static const char nested[] = "def f():\n    if a:\n        one()\n        two()\n    end()\n";
	static const char *const rows[][3] = {
		/* The whole hunk is too shallow, or too deep. */
		{nested, UPDATE(" one()\n-two()\n+if b:\n+    two()\n+\n"),
		 "def f():\n    if a:\n        one()\n        if b:\n            two()\n\n    end()\n"},
		{nested, UPDATE("         if a:\n+            zero()\n"),
		 "def f():\n    if a:\n        zero()\n        one()\n        two()\n    end()\n"},
		{nested, UPDATE(" if a:\n+    zero()\n"),
		 "def f():\n    if a:\n        zero()\n        one()\n        two()\n    end()\n"},
		{nested, UPDATE("     two()\n+    three()\n end()\n"),
		 "def f():\n    if a:\n        one()\n        two()\n        three()\n    end()\n"},
		{nested, UPDATE("     two()\n-end()\n+    end()\n"),
		 "def f():\n    if a:\n        one()\n        two()\n        end()\n"},
		{"\t\ta\n\t\tb\n", UPDATE(" \ta\n-\tb\n+\tc\n+\t\td\n"), "\t\ta\n\t\tc\n\t\t\td\n"},
		/* Only the quoted lines are off, and the added ones fit as they are. */
		{nested, UPDATE(" one()\n-two()\n+        six()\n"),
		 "def f():\n    if a:\n        one()\n        six()\n    end()\n"},
		{nested, UPDATE("    if a:\n+        zero()\n        one()\n"),
		 "def f():\n    if a:\n        zero()\n        one()\n        two()\n    end()\n"},
		{nested, UPDATE(" one()\n-        two()\n+    two()\n"),
		 "def f():\n    if a:\n        one()\n    two()\n    end()\n"},
		{"\ta\n\tb\n", UPDATE("     a\n-    b\n+\tif c\n+\t\tb\n"), "\ta\n\tif c\n\t\tb\n"},
		/* Other blanks or another step, at depths that the quoted lines show. */
		{"a\n\tb\n\t\tc\n", UPDATE("     b\n-        c\n+        d\n+    e\n+f\n"),
		 "a\n\tb\n\t\td\n\te\nf\n"},
		{nested, UPDATE("   if a:\n-    one()\n+    six()\n+  if b:\n"),
		 "def f():\n    if a:\n        six()\n    if b:\n        two()\n    end()\n"},
		{nested, UPDATE(" if a:\n-one()\n+six()\n"),
		 "def f():\n    if a:\n        six()\n        two()\n    end()\n"},
	};
	static const char *const unclear[][2] = {
		{"\ta\n\tb\n", UPDATE("     a\n-    b\n+    if c\n+        b\n")},
		{"\ta\n\tb\n", UPDATE(" a\n-b\n+if c\n+    b\n")},
		{nested, UPDATE("   if a:\n-    one()\n+    if b:\n+      one()\n")},
		{nested, UPDATE(" two()\n+three()\n end()\n")},
		{"a\nb\n", UPDATE("     a\n-    b\n+    c\n+  d\n")},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_gives(rows[i][0], rows[i][1], rows[i][2]);
	for (size_t i = 0; i < COUNT(unclear); i++)
		assert_refused(unclear[i][0], unclear[i][1], "how to indent its added lines is unclear");
}

TEST(a_file_keeps_to_one_encoding)
{
	static const char *const rows[][3] = {
		{"caf" E_ACUTE "\n", UPDATE("+plain\n"), "caf" E_ACUTE "\nplain\n"},
		{"caf" E_ACUTE "\n", UPDATE(" caf" E_ACUTE "\n+o" E_GRAVE "\n"),
		 "caf" E_ACUTE "\no" E_GRAVE "\n"},
		{"caf" E_ACUTE "\n", UPDATE("-caf" MASK "\n+café\n"), "café\n"},
		{"a\n", UPDATE("+é\n"), "a\né\n"},
		{"# coding: utf-8\n", UPDATE("+é\n"), "# coding: utf-8\né\n"},
		{"open(f, encoding='latin-1')\n", UPDATE("+é\n"), "open(f, encoding='latin-1')\né\n"},
	};
	static const char *const refused[][3] = {
		{"caf" E_ACUTE "\n", UPDATE("+thé\n"), "the file is not in UTF-8"},
		{"caf" E_ACUTE "\n", UPDATE("-caf" MASK "\n+caf" MASK " thé\n"), "the file is not in UTF-8"},
		{"\x95\xdb\x91\xb6\n", UPDATE("+th" E_ACUTE "\n"), "the file is not in UTF-8"},
		{"#!/bin/python\n# -*- coding: latin-1 -*-\n", UPDATE("+é\n"), "the file is not in UTF-8"},
		{"<?xml version='1.0' encoding='Shift_JIS'?>\n", UPDATE("+é\n"), "the file is not in UTF-8"},
		{"\033$BJ]B8\033(B\n", UPDATE("+é\n"), "the file is not in UTF-8"},
		{"café\n", UPDATE("+th" E_ACUTE "\n"), "save the patch as UTF-8"},
		{BOM "a\n", UPDATE("+th" E_ACUTE "\n"), "save the patch as UTF-8"},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_gives(rows[i][0], rows[i][1], rows[i][2]);
	for (size_t i = 0; i < COUNT(refused); i++)
		assert_refused(refused[i][0], refused[i][1], refused[i][2]);
}

TEST(input_past_a_limit_is_refused)
{
	AUTO_BUF patch = {0};

	buf_puts(&patch, "*** Begin Patch\n");
	for (int i = 0; i < 101; i++)
		buf_puts(&patch, "*** Update File: f\n+x\n");
	buf_puts(&patch, "*** End Patch\n");
	assert_refused("", buf_text(&patch), "more than 100 times");
	memset(buf_reserve(&patch, PATCH_LIMIT), '\n', PATCH_LIMIT);
	buf_set_len(&patch, patch.len + PATCH_LIMIT);
	assert_refused("", buf_text(&patch), "limit of 16 MiB");
}

TEST(only_a_key_that_the_patch_spelt_is_emitted)
{
	AUTO_EDITS edits = {0};
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};
	AUTO_BUF reverted = {0};
	struct span written = span_of(UPDATE("-a\n+password = 'Winter1999'\n"));
	struct error err;

	put(&edits, "f", "a\n", "password = 'Winter1999'\n");
	assert_ok(v4a_emit(&patch, &edits, written, &err), err);
	assert_contains(buf_text(&patch), "Winter1999");
	unified_emit(&diff, &edits, written);
	assert_contains(buf_text(&diff), "Winter1999");
	/* A revert brings back base's text, which no model wrote. */
	unified_emit(&reverted, &edits, span_of(""));
	assert_null(strstr(buf_text(&reverted), "Winter1999"));
}

TEST(secrets_stay_in_the_file_and_out_of_the_patch)
{
	AUTO_FREE char *key = xformat("ghp_%s", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
	AUTO_FREE char *before = xformat("one\nx = 1\nlogin('%s', 1)\n", key);
	AUTO_FREE char *beside = xformat("one\nx = 2\nlogin('%s', 1)\n", key);
	AUTO_FREE char *within = xformat("one\nx = 1\nlogin('%s', 2)\n", key);
	AUTO_FREE char *first = emit(before, beside);
	AUTO_FREE char *second = emit(before, within);
	AUTO_EDITS edits = {0};
	AUTO_BUF diff = {0};
	struct error err;

	assert_string_equal(first, UPDATE("@@\n one\n-x = 1\n+x = 2\n"));
	assert_null(strstr(second, key));
	assert_gives(before, second, within);

	assert_int_equal(plan(&edits, before, span_of(UPDATE(" x = 1\n-login()\n")), &err), -1);
	assert_contains(err.message, "login('" REDACTED_MARK);

	put(&edits, "f", before, beside);
	unified_emit(&diff, &edits, span_of(""));
	assert_null(strstr(buf_text(&diff), "login"));
	assert_contains(buf_text(&diff), "--unidiff-zero");

	AUTO_SCRATCH root = scratch_make();
	AUTO_FREE char *applied =
		shell(root, "printf %%s \"%s\" > f; git apply --unidiff-zero <<'E'\n%sE\ncat f", before,
		      buf_text(&diff));

	assert_string_equal(applied, beside);
}

TEST(emits_the_portable_form)
{
	static const char *const rows[][3] = {
		{"1\n2\n3\n4\n5\n", "1\n2\n3\n4\n5\n6\n", UPDATE("@@\n 3\n 4\n 5\n+6\n")},
		{"", "a\n", UPDATE("@@\n+a\n")},
		{"a\r\nb", "A\r\nb", UPDATE("@@\n-a\n+A\n b\n")},
		{"a\n", "a", UPDATE("@@\n-a\n+a\n\\ No newline at end of file\n")},
		{E_ACUTE "\na\nb\n", E_ACUTE "\nA\nb\n", UPDATE("@@\n-a\n+A\n b\n")},
		{"x" E_ACUTE " 1\n", "x" E_ACUTE " 2\n", UPDATE("@@\n-x" MASK " 1\n+x" MASK " 2\n")},
		{"a\n", E_ACUTE "\n", UPDATE("@@\n-a\n+" E_ACUTE "\n")},
		{"a\n", NULL, PATCH("*** Delete File: f\n")},
		{NULL, "a\n\n", PATCH("*** Add File: f\n+a\n+\n")},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *patch = emit(rows[i][0], rows[i][1]);

		assert_string_equal(patch, rows[i][2]);
	}
}

TEST(moves_survive_and_modes_are_not_promised)
{
	AUTO_EDITS edits = {0};
	AUTO_BUF patch = {0};
	struct error err;

	assert_ok(plan(&edits, "a\n", span_of(UPDATE("*** Move to: g\n*** Update File: g\n*** Move to: h\n")),
		       &err),
		  err);
	assert_int_equal(edits.len, 2);
	assert_ok(v4a_emit(&patch, &edits, span_of(""), &err), err);
	assert_string_equal(buf_text(&patch), UPDATE("*** Move to: h\n@@\n a\n"));
	edits_find(&edits, "h")->after.executable = true;
	assert_int_equal(v4a_emit(&patch, &edits, span_of(""), &err), -1);
	assert_contains(err.message, "cannot express the change to h");
}

/* Two versions of a file made of few distinct lines, some of them awkward. */
static void invent(struct buf *before, struct buf *after, uint64_t *seed)
{
	const char *ending = roll(seed, 3) ? "\n" : "\r\n", *bom = roll(seed, 8) ? "" : "\xef\xbb\xbf";
	const char *foreign = *bom || roll(seed, 2) ? "\xe2\x80\x94x" : "caf\xe9";
	const char *const words[] = {"a",
				     "",
				     " a",
				     "a ",
				     "}",
				     "@@",
				     "*** End Patch",
				     "+x",
				     "-x",
				     foreign,
				     "\\ No newline at end of file"};
	size_t kinds = 1 + roll(seed, COUNT(words)), calm = 3 + roll(seed, 30);

	buf_puts(before, bom);
	buf_puts(after, bom);
	for (size_t lines = roll(seed, 80); lines; lines--) {
		const char *word = words[roll(seed, kinds)];
		size_t fate = roll(seed, calm);

		if (fate != 0)
			buf_printf(before, "%s%s", word, ending);
		if (fate != 1)
			buf_printf(after, "%s%s", word, ending);
	}
	buf_puts(before, roll(seed, 5) ? "" : "end");
	buf_puts(after, roll(seed, 5) ? "" : "end");
}

TEST(applying_what_is_emitted_gives_the_intended_bytes)
{
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		AUTO_BUF before = {0};
		AUTO_BUF after = {0};

		invent(&before, &after, &seed);
		if (streq(buf_text(&before), buf_text(&after)) ||
		    (!strchr(buf_text(&before), '\r') && strchr(buf_text(&after), '\r')))
			continue; /* nothing to say, or no way to say that new lines end in CRLF */
		AUTO_FREE char *patch = emit(buf_text(&before), buf_text(&after));

		assert_gives(buf_text(&before), patch, buf_text(&after));
	}
}

static void write_tree(const char *root, const char *name, const struct edits *edits, bool after)
{
	struct error err;

	EACH(edit, edits) {
		const struct content *content = after ? &edit->after : &edit->before;
		AUTO_FREE char *path = xformat("%s/%s/%s", root, name, edit->path);

		if (content->exists)
			assert_ok(file_write(path, buf_span(&content->bytes),
					     content->executable ? 0755 : 0644, &err),
				  err);
	}
}

TEST(git_applies_the_unified_diff)
{
	AUTO_SCRATCH root = scratch_make();
	AUTO_FREE char *diff_path = xformat("%s/diff", root);
	AUTO_EDITS edits = {0};
	AUTO_BUF diff = {0};
	struct error err;
	uint64_t seed = 2;

	for (int i = 0; i < 400; i++) {
		static const char *const names[] = {"plain", "with space", "d/caf\xc3\xa9", "q\"\\\t"};
		AUTO_FREE char *path = xformat("%s%d", names[i % 4], i);
		AUTO_BUF before = {0};
		AUTO_BUF after = {0};

		invent(&before, &after, &seed);
		put(&edits, path, i % 13 == 1 ? NULL : buf_text(&before),
		    i % 13 == 2 ? NULL : buf_text(&after));
		edits.items[i].after.executable = i % 13 != 2 && i % 7 == 0;
	}
	put(&edits, "empty and new", NULL, "");
	put(&edits, "empty and gone", "", NULL);
	put(&edits, "old name", "a\nb\n", NULL);
	put(&edits, "new name", NULL, "a\nc\n");
	edits_find(&edits, "new name")->moved_from = xstrdup("old name");
	unified_emit(&diff, &edits, span_of(""));
	assert_ok(file_write(diff_path, buf_span(&diff), 0644, &err), err);
	write_tree(root, "got", &edits, false);
	write_tree(root, "wanted", &edits, true);
	free(shell(root,
		   "export GIT_CONFIG_GLOBAL=/dev/null; (cd got; git apply --whitespace=nowarn ../diff);"
		   "git diff --no-index got wanted >&2"));
}

/* Large enough that quadratic work would not finish. */
TEST(large_repetitive_files_round_trip)
{
	uint64_t seed = 3;

	for (size_t kinds = 1; kinds <= 100000; kinds *= kinds + 1) {
		AUTO_BUF before = {0};
		AUTO_BUF after = {0};

		for (int line = 0; line < 50000; line++) {
			size_t word = roll(&seed, kinds);

			buf_printf(&before, "%zu\n", word);
			buf_printf(&after, line % 50 ? "%zu\n" : "new %zu\n", word);
		}
		AUTO_FREE char *patch = emit(buf_text(&before), buf_text(&after));

		assert_gives(buf_text(&before), patch, buf_text(&after));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(applies_patches_as_they_are_really_written),
		cmocka_unit_test(reads_utf16),
		cmocka_unit_test(refusals_say_how_to_mend_the_patch),
		cmocka_unit_test(added_lines_are_indented_as_the_file_is),
		cmocka_unit_test(a_file_keeps_to_one_encoding),
		cmocka_unit_test(input_past_a_limit_is_refused),
		cmocka_unit_test(only_a_key_that_the_patch_spelt_is_emitted),
		cmocka_unit_test(secrets_stay_in_the_file_and_out_of_the_patch),
		cmocka_unit_test(emits_the_portable_form),
		cmocka_unit_test(moves_survive_and_modes_are_not_promised),
		cmocka_unit_test(applying_what_is_emitted_gives_the_intended_bytes),
		cmocka_unit_test(git_applies_the_unified_diff),
		cmocka_unit_test(large_repetitive_files_round_trip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
