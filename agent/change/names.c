#include "agent/change/names.h"

#define NAME_LIMIT 48
#define LINE_SAMPLE 400

/* Keywords, and names so common that their other uses say nothing. */
static const char *const noise[] = {
	"False",  "NULL", "None",   "True", "and",   "append",	 "assert", "catch", "const", "def",
	"elif",	  "err",  "fn",	    "for",  "func",  "function", "if",	   "in",    "init",  "int",
	"len",	  "main", "mut",    "new",  "not",   "or",	 "print",  "pub",   "range", "readonly",
	"return", "self", "sizeof", "str",  "super", "switch",	 "this",   "while",
};

static void add_name(struct strvec *names, struct span name)
{
	AUTO_FREE char *text = span_dup(name);

	if (name.len > 1 && name.len < 100 && names->len < NAME_LIMIT && !starts_with(text, "__") &&
	    !strpbrk(text, "$~") && name_index(noise, COUNT(noise), text) < 0 && !strvec_has(names, text))
		strvec_adopt(names, TAKE(text));
}

/* The name that a line in a type's body declares: `int count;`, `count: int = 0` or Go's `Count int`. */
static struct span field_name(struct span text)
{
	struct span name = {0}, first = {0}, next;

	while (outline_next_name(&text, &next)) {
		struct span after = span_trim(text);

		name = next;
		first = first.len ? first : next;
		if (after.len && strchr(":=;,?(", *after.data))
			return name;
		if (span_starts(after, "[") && span_ends(after, ";"))
			return name;
	}
	return first;
}

/* `self.name = ...` and its like. */
static bool sets_member(struct span before, struct span after)
{
	after = span_trim(after);
	return (span_ends(before, "self.") || span_ends(before, "this.") || span_ends(before, "this->")) &&
	       span_starts(after, "=") && !span_starts(after, "==");
}

/* A C typedef names its type on its last line. */
static struct span name_of(const struct outline *outline, const struct definition *definition)
{
	struct span name = definition->name;

	if (!name.len) {
		struct span last =
			outline->source->lines.items[outline_extent(outline, definition, 200).end - 1];

		outline_next_name(&last, &name);
	}
	return name;
}

static void note_definition(struct changed_file *file, const struct outline *outline, size_t line)
{
	struct definition inner = outline_enclosing(outline, line);

	if (!inner.kind)
		return;
	struct definition outer = outline_outer(outline, &inner);

	if (inner.kind == DEFINES_TYPE && inner.line != line)
		add_name(&file->defines,
			 field_name(span_head(outline->source->lines.items[line], LINE_SAMPLE)));
	/* A constructor, a special method or a local function is reached by the name around it. */
	if (outer.kind == DEFINES_FUNCTION || span_starts(inner.name, "__") ||
	    span_is(inner.name, "constructor") || span_is(inner.name, "new") ||
	    span_is(inner.name, "initialize"))
		inner = outer.kind ? outer : inner;
	add_name(&file->defines, name_of(outline, &inner));
}

void names_note(struct changed_file *file, const struct outline *outline, size_t line)
{
	struct span text = span_head(outline->source->lines.items[line], LINE_SAMPLE), name;

	if (!span_trim(text).len || outline_is_comment(text))
		return;
	if (file->defines.len < NAME_LIMIT)
		note_definition(file, outline, line);
	for (struct span rest = text; outline_next_name(&rest, &name);) {
		if (sets_member(span_head(text, (size_t)(name.data - text.data)), rest))
			add_name(&file->defines, name);
		else if (span_starts(rest, "(") || span_starts(rest, "!(") ||
			 isupper((unsigned char)*name.data))
			add_name(&file->uses, name);
	}
}
