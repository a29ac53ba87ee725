#include "agent/change/names.h"

#define NAME_LIMIT 256
#define LINE_SAMPLE 400

/* Keywords, and names so common that their other uses say nothing. */
static const char *const noise[] = {
	"constructor", "initialize", "False",  "NULL", "None",	"True",	  "and",   "append",
	"assert",      "catch",	     "const",  "def",  "elif",	"err",	  "fn",	   "for",
	"func",	       "function",   "if",     "in",   "init",	"int",	  "len",   "main",
	"mut",	       "new",	     "not",    "or",   "print", "pub",	  "range", "readonly",
	"return",      "self",	     "sizeof", "str",  "super", "switch", "this",  "while",
};

void names_release(struct changed_file *file)
{
	EACH(name, &file->names) {
		free(name->text);
		free(name->owner);
	}
	array_release(&file->names);
}

/* The less telling names leave room for the others. */
static size_t room_for(enum name_role role)
{
	return role == NAME_CHANGED ? NAME_LIMIT : role == NAME_NEARBY ? NAME_LIMIT / 4 : NAME_LIMIT * 3 / 4;
}

/* A name keeps its most telling role. */
static void add_name(struct changed_file *file, struct span text, enum name_role role, struct span owner)
{
	struct changed_name *name = NULL;

	if (text.len < 2 || text.len > 100 || span_starts(text, "__"))
		return;
	for (size_t i = 0; i < COUNT(noise); i++)
		if (*noise[i] == *text.data && span_is(text, noise[i]))
			return;
	EACH(known, &file->names)
		if (*known->text == *text.data && span_is(text, known->text))
			name = known;
	if (!name && file->names.len < room_for(role)) {
		name = PUSH(&file->names);
		*name = (struct changed_name){.text = span_dup(text), .role = role};
	}
	if (!name)
		return;
	name->role = MIN(name->role, role);
	if (owner.len && !name->owner)
		name->owner = span_dup(owner);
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

bool names_member_follows(struct span before)
{
	return (span_ends(before, ".") && !span_ends(before, "..")) || span_ends(before, "->") ||
	       span_ends(before, "::") || span_ends(before, ".#");
}

static bool own_member_follows(struct span before)
{
	before.len -= span_ends(before, "#");
	return span_ends(before, "self.") || span_ends(before, "this.") || span_ends(before, "this->");
}

bool names_sets_member(struct span before, struct span after)
{
	after = span_trim(after);
	return own_member_follows(before) && span_starts(after, "=") && !span_starts(after, "==");
}

static enum name_role role_of(struct span before, struct span name, struct span after)
{
	bool is_member = names_member_follows(before);

	if (own_member_follows(before))
		return names_sets_member(before, after) ? NAME_CHANGED : NAME_OWN;
	if (span_starts(after, "(") || span_starts(after, "!("))
		return is_member ? NAME_INVOKED : NAME_CALLED;
	if (!isupper((unsigned char)*name.data))
		return is_member ? NAME_READ : NAME_WORD;
	for (size_t i = 0; i < name.len; i++)
		if (islower((unsigned char)name.data[i]))
			return NAME_TYPE;
	return NAME_CONSTANT;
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

/* Returns the type that the line is in, if any. */
static struct span note_definition(struct changed_file *file, const struct outline *outline, size_t line)
{
	struct definition inner = outline_enclosing(outline, line);

	if (!inner.kind)
		return (struct span){0};
	struct definition outer = outline_outer(outline, &inner);
	struct span owner = outline_owner(outline, &inner);

	if (inner.kind == DEFINES_TYPE && inner.line != line)
		add_name(file, field_name(span_head(outline->source->lines.items[line], LINE_SAMPLE)),
			 NAME_CHANGED, name_of(outline, &inner));
	/* A constructor, a special method or a local function is reached by the name around it. */
	if (outer.kind && (outer.kind == DEFINES_FUNCTION || span_starts(inner.name, "__") ||
			   span_is(inner.name, "constructor") || span_is(inner.name, "new") ||
			   span_is(inner.name, "initialize")))
		add_name(file, name_of(outline, &outer), NAME_CHANGED, outline_owner(outline, &outer));
	if (outer.kind != DEFINES_FUNCTION || owner.len)
		add_name(file, name_of(outline, &inner), NAME_CHANGED, owner);
	return owner;
}

void names_note(struct changed_file *file, const struct outline *outline, size_t line)
{
	struct span text = span_head(outline->source->lines.items[line], LINE_SAMPLE), name;

	if (!span_trim(text).len || outline->is_prose[line] || outline_is_import(text) ||
	    file->names.len == NAME_LIMIT)
		return;
	struct span owner = note_definition(file, outline, line);

	for (struct span rest = text; outline_next_name(&rest, &name);) {
		enum name_role role = role_of(span_head(text, (size_t)(name.data - text.data)), name, rest);

		add_name(file, name, role, role == NAME_CHANGED ? owner : (struct span){0});
	}
}

void names_note_nearby(struct changed_file *file, const struct outline *outline, size_t line)
{
	struct span text = span_head(outline->source->lines.items[line], LINE_SAMPLE), name;

	if (outline->is_prose[line] || file->names.len >= room_for(NAME_NEARBY))
		return;
	struct span defined = outline_read(text).name;

	for (struct span rest = text; outline_next_name(&rest, &name);)
		if (span_starts(rest, "(") && !span_equal(name, defined) &&
		    role_of(span_head(text, (size_t)(name.data - text.data)), name, rest) <= NAME_CALLED)
			add_name(file, name, NAME_NEARBY, (struct span){0});
}
