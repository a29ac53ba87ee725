#include "project/junit.h"

#include <expat.h>
#include <limits.h>

struct reader {
	struct test_report *report;
	junit_namer *namer;
	bool has_suite, in_case;
};

static const char *attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (streq(attributes[0], name))
			return attributes[1];
	return "";
}

static void open_case(struct reader *reader, const char **attributes)
{
	struct junit_case test = {attribute(attributes, "name"), attribute(attributes, "classname"),
				  attribute(attributes, "file")};
	AUTO_FREE char *id = reader->namer(&test);
	bool ran = !streq(attribute(attributes, "status"), "notrun") &&
		   !streq(attribute(attributes, "status"), "disabled");

	test_report_add(reader->report, id, *test.file ? test.file : test.class_name,
			ran ? TEST_PASSED : TEST_SKIPPED);
	reader->in_case = true;
}

static void open_element(void *context, const char *name, const char **attributes)
{
	struct reader *reader = context;

	reader->has_suite |= streq(name, "testsuite") || streq(name, "testsuites");
	if (streq(name, "testcase"))
		open_case(reader, attributes);
	if (!reader->in_case)
		return;
	struct test_case *test = &reader->report->tests.items[reader->report->tests.len - 1];

	if (streq(name, "failure") || streq(name, "error"))
		test->outcome = TEST_FAILED;
	else if (streq(name, "skipped") && test->outcome == TEST_PASSED)
		test->outcome = TEST_SKIPPED;
}

static void close_element(void *context, const char *name)
{
	struct reader *reader = context;

	reader->in_case &= !streq(name, "testcase");
}

bool junit_read_named(struct test_report *out, struct span xml, junit_namer *namer)
{
	struct reader reader = {out, namer};
	XML_Parser parser = xml.len <= INT_MAX ? XML_ParserCreate(NULL) : NULL;

	if (!parser)
		return false;
	XML_SetUserData(parser, &reader);
	XML_SetElementHandler(parser, open_element, close_element);
	bool whole = XML_Parse(parser, xml.data, (int)xml.len, XML_TRUE) == XML_STATUS_OK;

	XML_ParserFree(parser);
	return whole && reader.has_suite;
}

static char *dotted_name(const struct junit_case *test)
{
	return xformat("%s%s%s", test->class_name, *test->class_name && *test->name ? "." : "", test->name);
}

bool junit_read(struct test_report *out, struct span xml)
{
	return junit_read_named(out, xml, dotted_name);
}
