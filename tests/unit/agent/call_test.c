/* tests/unit/agent/call_test.c: what is made of calls as small models write them. */
#include "agent/loop/call.h"
#include "prompts/prompts.h"
#include "tests/unit/fixture.h"

/* In the rows below, ~ stands for a double quote. */
static char *with_quotes(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; (at = strchr(at, '~'));)
		*at = '"';
	return copy;
}

/* Gives "tool arguments", or else the error. */
static char *outcome_of(struct prompt prompt, const char *name, const char *arguments)
{
	AUTO_FREE char *text = with_quotes(arguments);
	AUTO_MEANING meaning = {0};
	AUTO_BUF out = {0};
	struct error err;

	if (call_read(&meaning, &(struct call){.name = (char *)name, .arguments = text}, prompt.tools, &err) <
	    0)
		return xstrdup(err.message);
	buf_printf(&out, "%s ", meaning.tool);
	json_print(&out, meaning.arguments);
	return buf_take(&out);
}

static void assert_read(struct prompt prompt, const char *name, const char *arguments, const char *wanted)
{
	AUTO_FREE char *outcome = outcome_of(prompt, name, arguments);
	AUTO_FREE char *expected = with_quotes(wanted);

	assert_string_equal(outcome, expected);
}

TEST(a_name_may_be_decorated)
{
	for (const char *const *name =
		     STRINGS("functions.read", "Read", "READ", "mcp__assay__read", "default_api:read",
			     "tool_read", "functions.read:0", " read ", "read()", "read<|channel|>commentary",
			     "read_file", "readFile");
	     *name; name++)
		assert_read(prompt_review(), *name, "{~path~:~a~}", "read {~path~:~a~}");
	assert_read(prompt_init(), "GiveUp", "{~reason~:~no~}", "give_up {~reason~:~no~}");
	assert_read(prompt_init(), "do_not_give_up", "{}",
		    "there is no such tool as 'do_not_give_up'; use read, search, propose or give_up");
}

TEST(arguments_may_be_wrapped_or_loosely_written)
{
	for (const char *const *text = STRINGS(
		     "{~path~:~a~,~first~:~3~}",
		     "{~first~:3.0,~path~:~/sandbox/repo/a~,~last~:null,~tree~:~~}",
		     "~{\\~path\\~:\\~a\\~,\\~first\\~:3}~", "```json\n{~path~:~a~,~first~:3}\n```",
		     "{'path': 'a', 'first': 3, 'last': None,}", "{path: ~`a`~, first: ~line 3~}}<|call|>",
		     "{~name~:~read~,~arguments~:{~path~:~a~,~first~:3}}", "[{~Path~:~a~,~FIRST~:~3-9~}]",
		     "{~input~:~{\\~filePath\\~:\\~a\\~,\\~start_line\\~:3}~}");
	     *text; text++)
		assert_read(prompt_review(), "read", *text, "read {~path~:~a~,~first~:3}");
}

TEST(values_take_the_types_of_the_schema)
{
	struct prompt review = prompt_review();

	assert_read(review, "search", "{~pattern~:~\\d+\\.~,~tree~:~BASE~}",
		    "search {~pattern~:~\\\\d+\\\\.~,~tree~:~base~}");
	assert_read(review, "search", "{~query~:404}", "search {~pattern~:~404~}");
	assert_read(review, "bash", "{~cmd~:[~sh~,~-c~,~a b~]}", "shell {~command~:~sh -c 'a b'~}");
	assert_read(review, "shell", "{~command~:[~cd a~,~ls~]}", "shell {~command~:~cd a\\nls~}");
	assert_read(review, "shell", "{~command~:~```sh\\nls\\n```~}", "shell {~command~:~ls\\n~}");
	assert_read(review, "shell", "{~command~:~`a` `b`~}", "shell {~command~:~`a` `b`~}");
	assert_read(review, "shell", "~ls~", "shell {~command~:~ls~}");
	assert_read(prompt_init(), "propose", "{~content~:~```ini\\n[assay]\\n```~}",
		    "propose {~file~:~[assay]\\n~}");
	for (const char *const *files =
		     STRINGS("{~path~:~a~,~content~:~b~}", "{~a~:~b~}", "[{~file~:~a~,~text~:[~b~]}]",
			     "~[{'path':'a','content':'b'}]~");
	     *files; files++) {
		AUTO_FREE char *text = xformat("{~command~:~x~,~files~:%s}", *files);

		assert_read(review, "compare", text,
			    "compare {~files~:[{~path~:~a~,~content~:~b~}],~command~:~x~}");
	}
	assert_read(review, "compare", "{~files~:{~a.md~:~```\\nb\\n```~},~command~:~x~}",
		    "compare {~files~:[{~path~:~a.md~,~content~:~```\\nb\\n```~}],~command~:~x~}");
}

TEST(a_ruling_may_come_without_its_list)
{
	for (const char *const *text = STRINGS("{~finding~:~#2~,~stands~:~False~,~reason~:~r~}",
					       "[{~id~:2,~stands~:0,~reason~:~r~}]",
					       "{~rulings~:~[{'finding':2,'stands':False,'reason':'r'}]~}");
	     *text; text++)
		assert_read(prompt_challenge(), "rule", *text,
			    "rule {~rulings~:[{~finding~:2,~stands~:false,~reason~:~r~}]}");
}

TEST(what_is_not_plain_is_named)
{
	AUTO_FREE char *cut = outcome_of(prompt_review(), "shell", "{~command~:~rm -r a");
	AUTO_FREE char *two = outcome_of(prompt_review(), "shell", "{~command~:~a~}{~command~:~b~}");
	AUTO_FREE char *nul = outcome_of(prompt_review(), "shell", "{'command':'\\u0000'}");

	assert_contains(cut, "before its last bracket");
	assert_contains(two, "not exactly one JSON value");
	assert_contains(nul, "NUL");
	assert_read(prompt_review(), "read", "{~first~:~top~}",
		    "'path' is missing; 'first' must be an integer, not ~top~");
	assert_read(prompt_challenge(), "rule", "{}", "'rulings' is missing");
	assert_read(prompt_challenge(), "rule", "[{~finding~:1,~stands~:~maybe~,~reason~:~~}]",
		    "'rulings[0].stands' must be true or false, not ~maybe~");
}

static size_t calls_in(const char *text)
{
	AUTO_REPLY reply = {with_quotes(text)};

	reply_recover_calls(&reply);
	return reply.calls.len;
}

#define FINISH "{~name~:~finish~,~arguments~:{}}"

TEST(calls_written_as_text_count_unless_they_are_quoted)
{
	assert_int_equal(
		calls_in("Done.\n<tool_call>" FINISH "</tool_call>\n<tool_call>" FINISH "</tool_call>"), 2);
	assert_int_equal(calls_in("<think>Hm.</think>\n```json\n" FINISH "\n```\n"), 1);
	assert_int_equal(calls_in("[TOOL_CALLS][" FINISH "," FINISH "]"), 2);
	assert_int_equal(calls_in("The README says " FINISH), 0);
	assert_int_equal(calls_in(FINISH " is what the README says."), 0);
	assert_int_equal(calls_in("{~name~:~finish~}"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_may_be_decorated),
		cmocka_unit_test(arguments_may_be_wrapped_or_loosely_written),
		cmocka_unit_test(values_take_the_types_of_the_schema),
		cmocka_unit_test(a_ruling_may_come_without_its_list),
		cmocka_unit_test(what_is_not_plain_is_named),
		cmocka_unit_test(calls_written_as_text_count_unless_they_are_quoted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
