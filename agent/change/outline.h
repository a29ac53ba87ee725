/*
 * agent/change/outline.h: finds definitions in any language, by the look of a line and by indentation.
 *
 * It only chooses what else to show, so a wrong guess costs a few lines and hides nothing that changed.
 */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"

enum definition_kind {
	DEFINES_NOTHING,
	DEFINES_FUNCTION,
	DEFINES_TYPE,
	DEFINES_VALUE,
};

struct definition {
	enum definition_kind kind;
	struct span name;
	size_t line;
};

/* What one line defines. `line` is left 0. */
struct definition outline_read(struct span text);

/* The same for the first line of `text`, which the next ones may show to open a property with a getter. */
struct definition outline_read_first(struct span text);

/* For each line, the innermost definition that it is part of, its first line included. */
struct outline {
	const struct source *source;
	size_t *parents; /* the line that opens each line's block, plus one; 0 at the top level */
	bool *is_prose;	 /* see outline_is_prose */
};

#define AUTO_OUTLINE AUTO(outline_release) struct outline

void outline_release(struct outline *outline);
void outline_start(struct outline *out, const struct source *source);

/* The innermost definition that `line` starts or is part of; and the one around a definition. */
struct definition outline_enclosing(const struct outline *outline, size_t line);
struct definition outline_outer(const struct outline *outline, const struct definition *inner);

/* The name of the type or object of which a definition is a member; empty if there is none. */
struct span outline_owner(const struct outline *outline, const struct definition *definition);

/* A definition's lines, with the comment or decorators just above. Looks no further than `limit` lines. */
struct stretch outline_extent(const struct outline *outline, const struct definition *definition,
			      size_t limit);

/* Moves the next identifier from `*rest` to `*name`. False if there is none. */
bool outline_next_name(struct span *rest, struct span *name);

/* Whether a line is a comment or part of a docstring. `*in_docstring` goes from each line to the next. */
bool outline_is_prose(struct span text, bool *in_docstring);

/* Whether a line names a module that its file loads. */
bool outline_is_import(struct span text);
