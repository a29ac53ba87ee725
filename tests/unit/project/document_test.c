#include "project/fileset.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

/* The document as JSON with single quotes, or the complaint about it. */
static char *reading_of(enum syntax syntax, struct span text)
{
	AUTO_JSON *json = NULL;
	AUTO_BUF printed = {0};
	struct error err;

	if (document_parse(&json, syntax, text, &err) < 0)
		return xstrdup(err.message);
	json_print(&printed, json);
	for (char *quote; (quote = strchr(printed.data, '"'));)
		*quote = '\'';
	return buf_take(&printed);
}

static void reads_each_syntax(void **state __attribute__((unused)))
{
	static const struct {
		enum syntax syntax;
		const char *text, *json;
	} rows[] = {
		{SYNTAX_JSON, "\xEF\xBB\xBF{\"a\": 1}\r\n", "{'a':1}"},
		{SYNTAX_TOML, "", "{}"},
		{SYNTAX_TOML,
		 "\xEF\xBB\xBF# caf\xE9\r\n[a.'b.c']\r\nd = [1, true, '''x''']\r\n[[e]]\r\nf.g = 2020-01-02",
		 "{'a':{'b.c':{'d':[1,true,'x']}},'e':[{'f':{'g':'2020-01-02'}}]}"},
		{SYNTAX_YAML, "# nothing\n", "null"},
		{SYNTAX_YAML, "\xEF\xBB\xBFon: [3.10, true, ~, 'null']\r\nb:\r\n",
		 "{'on':['3.10','true',null,'null'],'b':null}"},
		{SYNTAX_YAML, "a: &x {p: 1, q: 1}\nb: &y {q: 2, r: 2}\nc: {p: 3, <<: [*x, *y]}",
		 "{'a':{'p':'1','q':'1'},'b':{'q':'2','r':'2'},'c':{'p':'3','q':'1','r':'2'}}"},
		{SYNTAX_YAML, "[&x 1, *x, &x 2, *x, !reference [a]]", "['1','1','2','2',['a']]"},
		{SYNTAX_YAML, "a: 1\nb: 2\na: 3\n[c]: 4", "{'b':'2','a':'3'}"},
		{SYNTAX_YAML, "spec: 1\n---\njob: 2\n---\n", "{'job':'2'}"},
		{SYNTAX_XML, "<p x='1'><!-- <m>no</m> --><m> a </m><m><![CDATA[b]]></m><e/>t</p>",
		 "{'p':{'@x':'1','m':'a','m':'b','e':'','#text':'t'}}"},
		{SYNTAX_XML, "<?xml version='1.0' encoding='windows-1252'?><p>\xE9&oslash;&amp;</p>",
		 "{'p':'é&'}"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *reading = reading_of(rows[i].syntax, span_of(rows[i].text));

		assert_string_equal(reading, rows[i].json);
	}
}

static void refuses_what_is_malformed_or_endless(void **state __attribute__((unused)))
{
	static const struct {
		enum syntax syntax;
		const char *start, *repeated, *complaint;
	} rows[] = {
		{SYNTAX_TOML, "a = 1\na = 2", "", "not valid TOML: line 2"},
		{SYNTAX_TOML, "[\n", "", "not valid TOML"},
		{SYNTAX_TOML, "[=]", "", "not valid TOML"},
		{SYNTAX_TOML, "[[[a]]]", "", "not valid TOML"},
		{SYNTAX_TOML, "a = [}", "", "not valid TOML"},
		{SYNTAX_TOML, "a = 2020-01-02T", "", "not valid TOML"},
		{SYNTAX_TOML, "a = 2020-01-02T:", "", "not valid TOML"},
		{SYNTAX_TOML, "a = ", "[", "not valid TOML"},
		{SYNTAX_TOML, "[a", ".a . '='.\"\\\"\"", "more than 32 parts"},
		{SYNTAX_YAML, "a: 1\n b: 2", "", "not valid YAML: line 2"},
		{SYNTAX_YAML, "&a [*a]", "", "names no anchor"},
		{SYNTAX_YAML, "", "[", "nests too deep"},
		{SYNTAX_YAML, "- &a x\n", "- &a [*a, *a]\n", "expand too far"},
		{SYNTAX_YAML, "- &a x\n", "- &a [*a]\n", "expand too far"},
		{SYNTAX_XML, "<a>\n</b>", "", "not valid XML: line 2"},
		{SYNTAX_XML, "", "<a>", "nests too deep"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_BUF text = {0};

		buf_puts(&text, rows[i].start);
		for (int turn = 0; turn < 100000; turn++)
			buf_puts(&text, rows[i].repeated);
		AUTO_FREE char *reading = reading_of(rows[i].syntax, buf_span(&text));

		assert_contains(reading, rows[i].complaint);
	}
}

static void a_set_picks_the_syntax_by_name(void **state __attribute__((unused)))
{
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};

	put_files(&held,
		  STRINGS("x/Pipfile", "a.b = 'c'", "Pipfile.lock", "{\"a\": {\"b\": \"c\"}}", "ci.yml",
			  "a: {b: c}", "pom.xml", "<a><b x='y'>c</b></a>", "bad.toml", "a ="));
	fileset_hold(&files, &held);
	for (const char *const *path = STRINGS("x/Pipfile", "Pipfile.lock", "ci.yml", "pom.xml"); *path;
	     path++)
		assert_string_equal(document_text(fileset_document(&files, *path), STRINGS("a", "b")), "c");
	assert_ptr_equal(fileset_document(&files, "ci.yml"), fileset_document(&files, "ci.yml"));
	assert_null(fileset_document(&files, "bad.toml"));
	assert_null(fileset_document(&files, "absent.toml"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_each_syntax),
		cmocka_unit_test(refuses_what_is_malformed_or_endless),
		cmocka_unit_test(a_set_picks_the_syntax_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
