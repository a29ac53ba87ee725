#include "agent/change/outline.h"

#include "util/regex.h"

#define LINE_SAMPLE 300
#define NESTING_LIMIT 40
#define PREAMBLE_LINES 8

#define MODIFIERS                                                                                            \
	"(?:(?:pub(?:\\([\\w ]+\\))?|export|default|declare|async|public|private|protected|internal|static|" \
	"final|abstract|sealed|override|open|data|unsafe|const|extern(?: \"C\")?|inline|local|typedef) +)*"
#define NO_KEYWORD                                                                                             \
	"(?!(?:if|else|elif|for|foreach|while|do|switch|case|match|catch|except|try|with|return|yield|await|"  \
	"raise|throw|assert|new|delete|del|not|and|or|in|is|go|defer|sizeof|lambda|function|func|from|import|" \
	"let|var|synchronized|using|lock|when|elseif|until|unless)\\b)"
#define TYPE_WORD NO_KEYWORD "[A-Za-z_<][\\w:<>\\[\\]?.]*+(?:, [\\w<>\\[\\]?]*>)*[*&]* +[*&]*"
#define PARAMETERS "(?:[^;]*\\)[^;()=]*\\{|[^;\"=]*(?:[),]|\\) (?:const|throws .*)|\\) *\\{.*\\}))?"

/* The first that matches decides; its last group is the name. */
static const struct {
	enum definition_kind kind;
	const char *pattern;
} shapes[] = {
	{DEFINES_FUNCTION,
	 "^\\s*" MODIFIERS
	 "(?:def|defp|fn|func|function\\*?|fun|sub|macro_rules!) +(?:\\([^)]*\\) *|\\w+[.:])?"
	 "([A-Za-z_$][\\w$]*+)[?!]? *(?:[(<\\[{]|$)"},
	/* const name = (a, b) => ..., and name: function (... */
	{DEFINES_FUNCTION,
	 "^\\s*" MODIFIERS
	 "(?:let |var )?(?:[\\w$]+\\.)*([A-Za-z_$][\\w$]*+)(?:: [^=]+)? *(?:=|:(?= *(?:async )?function)) *"
	 "(?:async *)?(?:function\\b|(?:\\([^()]*\\)(?:: [^=]+)?|[\\w$]+) *=>)"},
	{DEFINES_TYPE,
	 "^\\s*" MODIFIERS "(?:class|struct|enum(?: class)?|union|trait|interface|record|type|object) +"
	 "([A-Za-z_]\\w*+) *(?:[{(:<]|$|(?:extends|implements|struct|interface|final)\\b)"},
	{DEFINES_TYPE, "^(?:export |pub )?type ([A-Za-z_]\\w*+)"},
	{DEFINES_TYPE, "^impl\\b(?:<[^>]*>)? (?:.* for )?([A-Za-z_]\\w*+)"},
	{DEFINES_TYPE, "^typedef (?:struct|union|enum)() *\\{?$"},
	{DEFINES_VALUE, "^# *define +(\\w++)"},
	/* C, C++, Java and C#: a type, a name and parameters, with no semicolon. */
	{DEFINES_FUNCTION, "^(?:[A-Z_]+\\([^()]*\\) +|\\s*" TYPE_WORD ")(?:" TYPE_WORD
			   ")*(?:\\w+::)*" NO_KEYWORD "(~?[A-Za-z_]\\w*+)\\(" PARAMETERS "\\s*$"},
	/* A method with no type; a C function whose type is on the line above; a shell function. */
	{DEFINES_FUNCTION,
	 "^\\s*" MODIFIERS "(?:[gs]et +(?=\\w))?" NO_KEYWORD
	 "(?:\\w+::)*#?([A-Za-z_$][\\w$]*+)(?:<[^>]*>)? ?\\([^;()]*\\)(?:: [^=;]+?)? *\\{(?: .* \\})?\\s*$"},
	{DEFINES_FUNCTION,
	 "^" NO_KEYWORD "(?:\\w+::)*([a-z_]\\w*+) ?\\((?:void|\\w+ +[\\w*][^;=\"']*)[),]\\s*$"},
	{DEFINES_VALUE,
	 "^" MODIFIERS
	 "(?:let |var |const |static )?(?:\\w+ +\\**)*?([A-Za-z_]\\w*+)(?:\\[\\w*\\])* *(?:: [^=]+)?=(?!=)"},
	{DEFINES_VALUE, "^\\s+(?:[\\w<>\\[\\]]+ )*([A-Z][A-Z0-9_]{2,}+) *(?:: [^=]+)?=(?!=)"},
};

/* What opens a JavaScript property whose getter or setter follows. */
#define PROPERTY "(?:^\\s*|\\bdefineProperty\\(.*['\"])([A-Za-z_$][\\w$]*+)(?::|['\"],) *\\{\\s*$"
/* An owner that the line itself names: a receiver in Go, Type::method in C++, or a prototype. */
#define RECEIVER "^func \\((?:\\w+ )?\\*?(\\w+)|^[^(]*?(\\w+)::~?\\w+\\(|(\\w+)\\.prototype\\b"

/* Written once, by compile_shapes. */
static struct regex *compiled[COUNT(shapes)], *property, *receiver;

static void compile_shapes(void)
{
	for (size_t i = 0; i < COUNT(shapes); i++)
		compiled[i] = regex_of(shapes[i].pattern);
	property = regex_of(PROPERTY);
	receiver = regex_of(RECEIVER);
}

struct definition outline_read(struct span text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct span name;

	pthread_once(&once, compile_shapes);
	text = span_head(text, LINE_SAMPLE);
	for (size_t i = 0; i < COUNT(shapes); i++)
		if (regex_next(compiled[i], text, &(size_t){0}, &name) > 0)
			return (struct definition){.kind = shapes[i].kind, .name = name};
	return (struct definition){0};
}

static bool is_comment(struct span text)
{
	text = span_trim(text);
	return span_starts(text, "//") || span_starts(text, "/*") || span_starts(text, "* ") ||
	       span_starts(text, "*/") || span_is(text, "*") ||
	       (span_starts(text, "# ") && !span_starts(text, "# define")) || span_is(text, "#") ||
	       span_starts(text, "#:");
}

bool outline_is_prose(struct span text, bool *in_docstring)
{
	struct span quotes = span_of("\"\"\""), start = span_trim(text);
	bool is_prose = *in_docstring || span_starts(start, quotes.data) || span_starts(start, "r\"\"\"");

	if (!is_prose && is_comment(start))
		return true;
	for (const char *at; (at = memmem(text.data, text.len, quotes.data, quotes.len));) {
		*in_docstring = !*in_docstring;
		text = span_skip(text, (size_t)(at - text.data) + quotes.len);
	}
	return is_prose;
}

bool outline_is_import(struct span text)
{
	struct span line = span_trim(text);
	/* As in Go's list of imports, where no comma follows. */
	bool is_listed = span_starts(text, "\t\"") && span_ends(line, "\"");

	for (const char *const *start =
		     STRINGS("import ", "from ", "use ", "using ", "#include", "require", "} from ");
	     *start; start++)
		if (span_eat(&line, *start))
			return ends_with(*start, " ") || (line.len && strchr(" <\"_", *line.data));
	return is_listed || span_has(line, span_of("= require(")) ||
	       (span_starts(line, "export ") && span_has(line, span_of(" from ")));
}

static size_t indentation(struct span text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.len && (text.data[i] == ' ' || text.data[i] == '\t'); i++)
		width += text.data[i] == '\t' ? 8 : 1;
	return width;
}

/* A line whose indentation says nothing: blank, a comment, a directive or a label. */
static bool is_adrift(struct span text)
{
	struct span trimmed = span_trim(text);

	return !trimmed.len || is_comment(text) || span_starts(text, "#if") || span_starts(text, "#e") ||
	       (span_ends(trimmed, ":") && !indentation(text) && !span_has(trimmed, span_of(" ")) &&
		!span_starts(trimmed, ")") && !span_is(trimmed, "else:") && !span_is(trimmed, "try:"));
}

/* A line that belongs to the block that a line as deep as itself opened. */
static bool continues_block(struct span text)
{
	text = span_trim(text);
	return strchr("{})]", *text.data) || span_is(text, "end") || span_is(text, "where");
}

void outline_release(struct outline *outline)
{
	free(outline->is_prose);
	free(TAKE(*outline).parents);
}

void outline_start(struct outline *out, const struct source *source)
{
	const struct span *lines = source->lines.items;
	size_t last = 0; /* the latest line that could open a block, plus one */
	bool in_docstring = false;

	*out = (struct outline){source, xalloc(source->lines.len, sizeof(size_t)),
				xalloc(source->lines.len, sizeof(bool))};
	for (size_t i = 0; i < source->lines.len; i++) {
		out->is_prose[i] = outline_is_prose(lines[i], &in_docstring);
		if (is_adrift(lines[i]))
			continue;
		bool continues = continues_block(lines[i]);
		size_t depth = indentation(lines[i]) + continues;

		while (last && indentation(span_head(lines[last - 1], LINE_SAMPLE)) >= depth)
			last = out->parents[last - 1];
		out->parents[i] = last;
		if (!continues)
			last = i + 1;
	}
	/* What is adrift goes with the next line that is not. */
	for (size_t i = source->lines.len; i-- > 1;)
		if (is_adrift(lines[i - 1]))
			out->parents[i - 1] = out->parents[i];
}

static bool is_accessor(const struct definition *definition)
{
	return span_is(definition->name, "get") || span_is(definition->name, "set");
}

struct definition outline_read_first(struct span text)
{
	struct span line = {0}, name;

	span_next(&text, '\n', &line);
	struct definition found = outline_read(line);
	size_t depth = indentation(line);

	if (found.kind || !span_ends(span_trim_end(line), "{") ||
	    regex_next(property, span_head(line, LINE_SAMPLE), &(size_t){0}, &name) <= 0)
		return found;
	for (int i = 0; i < PREAMBLE_LINES && span_next(&text, '\n', &line) && indentation(line) > depth;
	     i++) {
		struct definition member = outline_read(line);

		if (is_accessor(&member))
			return (struct definition){.kind = DEFINES_FUNCTION, .name = name};
		if (span_ends(span_trim_end(line), "{"))
			break;
	}
	return found;
}

static struct span text_from(const struct outline *outline, size_t line)
{
	struct span all = buf_span(&outline->source->redacted);

	return span_skip(all, (size_t)(outline->source->lines.items[line].data - all.data));
}

/* Prose defines nothing, and a getter or setter is only a part of its property. */
static struct definition read_in_place(const struct outline *outline, size_t line)
{
	struct definition found = outline_read_first(text_from(outline, line));
	size_t parent = outline->parents[line];
	bool is_part = is_accessor(&found) && parent &&
		       !outline_read(outline->source->lines.items[parent - 1]).kind &&
		       outline_read_first(text_from(outline, parent - 1)).kind;

	return outline->is_prose[line] || is_part ? (struct definition){0} : found;
}

/* Looks at the line `place` - 1, then at the lines that open its blocks. */
static struct definition climb(const struct outline *outline, size_t place)
{
	for (int depth = 0; place && depth < NESTING_LIMIT; depth++) {
		struct definition found = read_in_place(outline, place - 1);

		found.line = place - 1;
		if (found.kind)
			return found;
		place = outline->parents[place - 1];
	}
	return (struct definition){0};
}

struct definition outline_enclosing(const struct outline *outline, size_t line)
{
	return climb(outline, line + 1);
}

struct definition outline_outer(const struct outline *outline, const struct definition *inner)
{
	return climb(outline, outline->parents[inner->line]);
}

struct span outline_owner(const struct outline *outline, const struct definition *definition)
{
	size_t parent = outline->parents[definition->line];
	struct definition outer = outline_outer(outline, definition);
	struct span name;

	for (size_t place = definition->line + 1; place; place = place == parent ? 0 : parent)
		if (regex_next(receiver, span_head(outline->source->lines.items[place - 1], LINE_SAMPLE),
			       &(size_t){0}, &name) > 0)
			return name;
	return outer.kind == DEFINES_TYPE ? outer.name : (struct span){0};
}

static bool is_preamble(struct span text)
{
	return is_comment(text) || span_starts(span_trim(text), "@") || span_starts(span_trim(text), "#[");
}

struct stretch outline_extent(const struct outline *outline, const struct definition *definition,
			      size_t limit)
{
	const struct source *source = outline->source;
	struct stretch extent = {definition->line, definition->line + 1};

	/* Blocks nest, so a line is inside for as long as its parent is no earlier than the definition. */
	while (extent.end < source->lines.len && extent.end - extent.start <= limit &&
	       outline->parents[extent.end] > definition->line)
		extent.end++;
	while (extent.start && definition->line - extent.start < PREAMBLE_LINES &&
	       is_preamble(source->lines.items[extent.start - 1]))
		extent.start--;
	return extent;
}

static bool is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

bool outline_next_name(struct span *rest, struct span *name)
{
	for (size_t at = 0; at < rest->len; at++) {
		size_t start = at;

		while (at < rest->len && is_name_byte(rest->data[at]))
			at++;
		if (at == start || isdigit((unsigned char)rest->data[start]))
			continue;
		*name = (struct span){rest->data + start, at - start};
		*rest = span_skip(*rest, at);
		return true;
	}
	return false;
}
