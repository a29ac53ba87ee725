/* util/, but for redaction and HTTP. */
#include "tests/unit/fixture.h"
#include "util/cache.h"
#include "util/edits.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/parallel.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

#include <math.h>

#define MASK "\xef\xbf\xbd"
#define BYTES(literal) ((struct span){literal, sizeof(literal) - 1})

static void assert_becomes(void (*convert)(struct buf *, struct span), struct span given, const char *wanted)
{
	AUTO_BUF out = {0};

	convert(&out, given);
	assert_string_equal(buf_text(&out), wanted);
}

TEST(text_is_made_safe)
{
	assert_becomes(text_repair, BYTES("a\0\xe9 \xc3\xa9\xf0\x9f\x98\x80"),
		       "a" MASK MASK " \xc3\xa9\xf0\x9f\x98\x80");
	assert_becomes(text_repair, BYTES("\xc0\x80|\xed\xa0\x80|\xe2\x80"),
		       MASK MASK "|" MASK MASK MASK "|" MASK MASK);
	assert_becomes(text_printable, BYTES("a\r\n\tb\033[2J\r\xc2\x9b\xe2\x80\xa8"),
		       "a\n\tb\\x1b[2J\\x0d\\x9b\\u2028");
	assert_becomes(text_one_line, BYTES("a\r\nb\tc"), "a b c");
	assert_becomes(text_strip_escapes, BYTES("\033[1;31mred\033(B\033[m\033"), "red");
	assert_becomes(text_strip_escapes, BYTES("\033]8;;file:///a\033\\link\033]8;;\a."), "link.");
}

TEST(text_is_cut_between_characters)
{
	AUTO_BUF out = {0};

	assert_int_equal(text_head(BYTES("a\xe2\x82\xac"), 3).len, 1);
	text_clip(&out, BYTES("0123456789"), 6);
	assert_string_equal(buf_text(&out), "01\n[... 4 bytes left out ...]\n6789");
}

TEST(shell_words_reach_the_command_whole)
{
	static const char *const words[] = {"", "a b", "it's", "$HOME `x` \\ \"\n", "*", "~", "a=b"};

	for (size_t i = 0; i < COUNT(words); i++) {
		AUTO_BUF quoted = {0};

		text_shell_word(&quoted, words[i]);
		AUTO_FREE char *echoed = shell("/", "printf %%s %s", buf_text(&quoted));

		assert_string_equal(echoed, words[i]);
	}
}

TEST(saved_text_is_decoded)
{
	AUTO_BUF out = {0};
	struct error err;

	assert_ok(text_decode(&out, BYTES("\xef\xbb\xbfx"), &err), err);
	assert_ok(text_decode(&out, BYTES("\xff\xfey\0\xac\x20"), &err), err);
	assert_ok(text_decode(&out, BYTES("\xfe\xff\0z"), &err), err);
	assert_string_equal(buf_text(&out), "xy\xe2\x82\xacz");
	assert_int_equal(text_decode(&out, BYTES("\xff\xfey"), &err), -1);
}

TEST(json_is_exactly_one_value_of_valid_text)
{
	static const char *const bad[] = {"", "{} x", "{\"a\":", "\"\\u12\"", "\"\\uzzzz\"", "\"\\"};
	AUTO_JSON *json = NULL;
	AUTO_BUF deep = {0};
	struct error err;

	for (size_t i = 0; i < COUNT(bad); i++)
		assert_int_equal(json_parse(&json, span_of(bad[i]), &err), -1);
	for (int i = 0; i < 100000; i++)
		buf_putc(&deep, '[');
	assert_int_equal(json_parse(&json, buf_span(&deep), &err), -1);
	assert_ok(json_parse(&json,
			     BYTES("{\"s\":\"\\u0000\\ud800 \\ud83d\\ude00\\\\u0000\xe9\",\"n\":3e9} \n"),
			     &err),
		  err);
	assert_string_equal(json_text(json, "s"), MASK MASK " \xf0\x9f\x98\x80\\u0000" MASK);
	assert_int_equal(json_int(json, "n", -1), -1);
	assert_int_equal(json_need_int(&(int){0}, json, "n", &err), -1);
	assert_true(json_escapes_nul(BYTES("\"\\u0000\"")));
	assert_false(json_escapes_nul(BYTES("\"\\\\u0000\"")));
}

TEST(stored_json_has_a_format)
{
	AUTO_SCRATCH root = scratch_make();
	AUTO_FREE char *path = xformat("%s/new/file.json", root);
	AUTO_JSON *json = cJSON_CreateObject();
	AUTO_JSON *loaded = NULL;
	AUTO_BUF text = {0};
	struct error err;

	json_add_number(json, "format", 2);
	json_add_number(json, "cost", NAN);
	json_add_span(json, "text", BYTES("a\0b"));
	assert_ok(json_save(path, json, &err), err);
	assert_int_equal(json_load(&loaded, path, 1, &err), -1);
	assert_contains(err.message, "upgrade assay");
	assert_ok(json_load(&loaded, path, 2, &err), err);
	json_print(&text, loaded);
	assert_string_equal(buf_text(&text), "{\"format\":2,\"cost\":null,\"text\":\"a" MASK "b\"}");
}

TEST(paths_are_confined)
{
	static const char *const bad[] = {"", ".", "/a", "a/../b", "..", ".git", "a/.Git/hooks"};
	AUTO_FREE char *path = NULL;
	struct error err;

	for (size_t i = 0; i < COUNT(bad); i++)
		assert_int_equal(path_confine(&path, span_of(bad[i]), &err), -1);
	assert_int_equal(path_confine(&path, BYTES("a\0b"), &err), -1);
	assert_ok(path_confine(&path, BYTES("./a//.github/..b/"), &err), err);
	assert_string_equal(path, "a/.github/..b");
}

TEST(globs_match_as_in_gitignore)
{
	static const struct {
		const char *path, *glob;
		bool matches;
	} rows[] = {
		{"a/b.lock", "*.lock", true},	       {"a/vendor/b", "vendor/", true},
		{"a/vendors", "vendor", false},	       {"a/b", "/b", false},
		{"docs/a/b.md", "docs/*.md", false},   {"x/docs/a.md", "docs/*.md", false},
		{"docs/a/b.md", "docs/**/*.md", true}, {"docs/b.md", "docs/**/*.md", true},
		{"a/gen/b", "**/gen/**", true},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		if (path_matches(rows[i].path, rows[i].glob) != rows[i].matches)
			fail_msg("%s against %s", rows[i].glob, rows[i].path);
}

TEST(regexes_give_their_last_group_and_give_up_in_time)
{
	AUTO_REGEX *pair = regex_of("^\\w+=(\\d+)$");
	AUTO_REGEX *empty = regex_of("$");
	AUTO_REGEX *endless = regex_of("^(a+)+$");
	struct regex *broken = NULL;
	struct span match;
	struct error err;
	size_t offset = 0, count = 0;

	assert_int_equal(regex_next(pair, BYTES("\xff\na=12\r\n"), &offset, &match), 1);
	assert_true(span_is(match, "12"));
	for (offset = 0; regex_next(empty, BYTES("ab\ncd"), &offset, &match) > 0;)
		count++;
	assert_int_equal(count, 2);
	assert_int_equal(
		regex_next(endless, BYTES("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"), &(size_t){0}, &match),
		-1);
	assert_int_equal(regex_compile(&broken, "(", &err), -1);
}

static int run(struct process process, struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};

	return process_run(&result, &process, err) < 0 ? -1 : result.status;
}

TEST(processes_are_fed_limited_and_halted)
{
	AUTO_BUF input = {0};
	AUTO_BUF output = {0};
	struct error err;

	while (input.len < MIB)
		buf_puts(&input, "more than a pipe holds\n");
	assert_ok(process_output(&output,
				 &(struct process){.argv = STRINGS("cat"), .input = buf_span(&input)}, &err),
		  err);
	assert_true(span_equal(buf_span(&output), buf_span(&input)));
	assert_int_equal(run((struct process){.argv = STRINGS("sh", "-c", "kill -9 $$")}, &err), 137);
	assert_int_equal(run((struct process){.argv = STRINGS("assay-no-such-program")}, &err), -1);
	assert_int_equal(run((struct process){.argv = STRINGS("yes"), .output_limit = KIB}, &err), -1);
	assert_contains(err.message, "more than 1 KiB");

	/* Even one that has closed its output. */
	struct halt halt = {.deadline = clock_seconds() + 0.1};

	assert_int_equal(
		run((struct process){.argv = STRINGS("sh", "-c", "exec sleep 20 >&- 2>&-"), .halt = &halt},
		    &err),
		-1);
	assert_int_equal(err.kind, ERROR_HALTED);
}

TEST(a_repository_cannot_supply_a_program)
{
	AUTO_SCRATCH root = scratch_make();
	AUTO_FREE char *usual = xstrdup(getenv("PATH"));
	struct error err;

	free(shell(root, "printf '#!/bin/sh\\nexit 7\\n' > true; chmod +x true"));
	setenv("PATH", ".:/usr/bin:/bin", 1);
	int status = run((struct process){.argv = STRINGS("true"), .folder = root}, &err);

	setenv("PATH", usual, 1);
	assert_int_equal(status, 0);
}

TEST(removing_a_folder_follows_no_link)
{
	AUTO_SCRATCH root = scratch_make();
	AUTO_FREE char *doomed = xformat("%s/doomed", root);

	free(shell(
		root,
		"mkdir -p kept doomed/shut; touch kept/a doomed/shut/b; ln -s ../kept doomed/link; chmod 0 doomed/shut"));
	folder_remove(doomed);
	AUTO_FREE char *left = shell(root, "find . | sort");

	assert_string_equal(left, ".\n./kept\n./kept/a\n");
}

struct builds {
	atomic_int started, obtained;
	bool fails;
};

static int build_entry(void *context, const char *draft, struct error *err)
{
	struct builds *builds = context;
	AUTO_FREE char *path = xformat("%s/file", draft);

	builds->started++;
	if (halt_sleep(NULL, 0.02, err) < 0 || file_write(path, BYTES("x"), 0644, err) < 0)
		return -1;
	return builds->fails ? error_set(err, ERROR_FATAL, "it broke") : 0;
}

static void obtain(void *context, size_t index __attribute__((unused)))
{
	AUTO_FREE char *path = cache_path("kind/group/name");
	AUTO_CACHE_ENTRY entry = {0};

	((struct builds *)context)->obtained +=
		cache_obtain(&entry, path, build_entry, context, NULL, &(struct error){0}) == 0;
}

TEST(a_cache_entry_is_built_once_and_kept_while_held)
{
	AUTO_SCRATCH root = scratch_make();
	struct builds broken = {.fails = true}, sound = {0};
	struct cache_entry held = {0};

	setenv("XDG_CACHE_HOME", root, 1);
	AUTO_FREE char *path = cache_path("kind/group/name");

	obtain(&broken, 0);
	assert_int_equal(broken.obtained, 0);
	assert_false(file_exists(path));
	parallel_for(6, 6, obtain, &sound);
	assert_int_equal(sound.started, 1);
	assert_int_equal(sound.obtained, 6);

	cache_trim(MIB);
	assert_true(cache_hold(&held, path));
	cache_trim(0);
	assert_true(file_exists(path));
	cache_entry_release(&held);
	cache_trim(0);
	assert_false(file_exists(path));
}

TEST(lookups_and_edits_hold_each_name_once)
{
	AUTO_LOOKUP lookup = {0};
	AUTO_EDITS many = {0};
	AUTO_EDITS all = {0};

	for (size_t i = 0; i < 1000; i++) {
		PUSH(&many)->path = xformat("%zu", i);
		lookup_add(&lookup, span_of(many.items[i].path), i);
	}
	assert_int_equal(*lookup_add(&lookup, BYTES("567"), 0), 567);
	assert_null(lookup_find(&lookup, BYTES("")));
	edits_put(&all, "567", BYTES("replaced"));
	edits_add_all(&all, &many);
	assert_int_equal(all.len, 1000);
	assert_false(edits_find(&all, "567")->after.exists);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_made_safe),
		cmocka_unit_test(text_is_cut_between_characters),
		cmocka_unit_test(shell_words_reach_the_command_whole),
		cmocka_unit_test(saved_text_is_decoded),
		cmocka_unit_test(json_is_exactly_one_value_of_valid_text),
		cmocka_unit_test(stored_json_has_a_format),
		cmocka_unit_test(paths_are_confined),
		cmocka_unit_test(globs_match_as_in_gitignore),
		cmocka_unit_test(regexes_give_their_last_group_and_give_up_in_time),
		cmocka_unit_test(processes_are_fed_limited_and_halted),
		cmocka_unit_test(a_repository_cannot_supply_a_program),
		cmocka_unit_test(removing_a_folder_follows_no_link),
		cmocka_unit_test(a_cache_entry_is_built_once_and_kept_while_held),
		cmocka_unit_test(lookups_and_edits_hold_each_name_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
