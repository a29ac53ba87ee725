/* Which lines count as definitions, and where their blocks end, across the supported languages. */
#include "agent/change/outline.h"
#include "tests/unit/test.h"

static const struct reading {
	const char *line, *name; /* NULL if the line defines nothing */
	enum definition_kind kind;
} readings[] = {
	{"def total(items):", "total", DEFINES_FUNCTION},
	{"    async def fetch(", "fetch", DEFINES_FUNCTION},
	{"class Queue(Base):", "Queue", DEFINES_TYPE},
	{"LIMIT: int = 10", "LIMIT", DEFINES_VALUE},
	{"func (s *Server) Close() error {", "Close", DEFINES_FUNCTION},
	{"func Map[T any](items []T) []T {", "Map", DEFINES_FUNCTION},
	{"type Route struct {", "Route", DEFINES_TYPE},
	{"type Handler func(*Context)", "Handler", DEFINES_TYPE},
	{"var pattern = regexp.MustCompile(`a`)", "pattern", DEFINES_VALUE},
	{"    pub(crate) async fn parse<'a>(text: &'a str) -> Self {", "parse", DEFINES_FUNCTION},
	{"impl<T> Display for Table<T> {", "Table", DEFINES_TYPE},
	{"pub enum Shape {", "Shape", DEFINES_TYPE},
	{"pub const MAX: usize = 3;", "MAX", DEFINES_VALUE},
	{"export default async function render(node) {", "render", DEFINES_FUNCTION},
	{"export const clamp = (a: number, b = 1): number => {", "clamp", DEFINES_FUNCTION},
	{"Table.prototype.sort = function () {", "sort", DEFINES_FUNCTION},
	{"  take(value, count = 1) {", "take", DEFINES_FUNCTION},
	{"  async load(id: string): Promise<User> {", "load", DEFINES_FUNCTION},
	{"  private async load(id: string, force = false): Promise<User> {", "load", DEFINES_FUNCTION},
	{"  constructor (value) {", "constructor", DEFINES_FUNCTION},
	{"  get size () { return this.#size }", "size", DEFINES_FUNCTION},
	{"  static async #load (id) {", "load", DEFINES_FUNCTION},
	{"  while (more) { step() }"},
	{"  headers: {"},
	{"export interface Options {", "Options", DEFINES_TYPE},
	{"static struct row *row_new(size_t count)", "row_new", DEFINES_FUNCTION},
	{"int table_sort(struct table *table,", "table_sort", DEFINES_FUNCTION},
	{"row_new(size_t count)", "row_new", DEFINES_FUNCTION},
	{"CJSON_PUBLIC(char *) cJSON_Print(const cJSON *item)", "cJSON_Print", DEFINES_FUNCTION},
	{"std::vector<int> Table::widths() const {", "widths", DEFINES_FUNCTION},
	{"struct row {", "row", DEFINES_TYPE},
	{"#define MAX_KEY 64", "MAX_KEY", DEFINES_VALUE},
	{"static const char *names[] = {", "names", DEFINES_VALUE},
	{"    public static <T> Map<String, List<T>> group(List<T> items) throws IOException {", "group",
	 DEFINES_FUNCTION},
	{"    public int size() { return size; }", "size", DEFINES_FUNCTION},
	{"    private static final int LIMIT = 3;", "LIMIT", DEFINES_VALUE},
	{"public final class Parser implements Closeable {", "Parser", DEFINES_TYPE},
	{"int table_sort(struct table *table);"},
	{"\tstruct row row;"},
	{"\t} else if (ready(x)) {"},
	{"\tif (ready) {"},
	{"\tfor (;;) {"},
	{"    return total(items)"},
	{"    total(items)"},
	{"    assert total(items)"},
	{"    for item in sorted(items):"},
	{"        a if b else c(d)"},
	{"    count = total(items)"},
	{"\tdefer close(done)"},
	{"\tgo func() {"},
	{"  describe('a table', () => {"},
	{"    Returns the value of size() for this row."},
};

static void reads_each_line(void **state)
{
	(void)state;
	for (const struct reading *row = readings; row < readings + COUNT(readings); row++) {
		struct definition found = outline_read(span_of(row->line));

		if (found.kind != row->kind || !span_equal(found.name, span_of(row->name)))
			fail_msg("'%s' was read as kind %d, '%.*s'", row->line, found.kind,
				 SPAN_ARGS(found.name));
	}
}

static const struct block {
	const char *text;
	size_t inside, start, end;
} blocks[] = {
	{"x = 1\n\n@cached\ndef f(\n    a,\n):\n    if a:\n\n        return 1\n    return 2\n\ndef g():\n    pass\n",
	 8, 2, 10},
	{"int x;\n/* Adds. */\nint f(int a,\n      int b)\n{\n#ifdef A\n\ta++;\n#endif\nout:\n\treturn a;\n}\nint y;\n",
	 9, 1, 11},
	{"class A {\r\n  one() {\r\n    a();\r\n  }\r\n  two() {\r\n    if (b) {\r\n      c();\r\n    }\r\n  }\r\n}\r\n",
	 6, 4, 9},
	{"define({\n  host: {\n    get () {\n      return a\n    }\n  },\n  b: 1\n})\n", 3, 1, 6},
	{"fn f<T>(a: T)\nwhere\n    T: Copy,\n{\n    a;\n}\nfn g() {}\n", 4, 0, 6},
};

static void finds_each_block(void **state)
{
	(void)state;
	for (const struct block *row = blocks; row < blocks + COUNT(blocks); row++) {
		AUTO_SOURCE source = {0};
		AUTO_OUTLINE outline = {0};

		source_decode(&source, span_of(row->text));
		assert_true(source_redact(&source));
		outline_start(&outline, &source);
		struct definition definition = outline_enclosing(&outline, row->inside);
		struct stretch extent = outline_extent(&outline, &definition, 100);

		assert_int_equal(definition.kind, DEFINES_FUNCTION);
		assert_int_equal(extent.start, row->start);
		assert_int_equal(extent.end, row->end);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(reads_each_line),
					   cmocka_unit_test(finds_each_block)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
