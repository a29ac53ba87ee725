/* project/document.h: a file in JSON, TOML, YAML or XML, read into the one form that util/json.h works on. */
#pragma once

#include "util/json.h"

#define DOCUMENT_LIMIT (16 * MIB)
#define DOCUMENT_DEPTH 100 /* how deep TOML, YAML and XML may nest */

enum syntax {
	SYNTAX_JSON,

	/* Dates and times become strings. */
	SYNTAX_TOML,

	/*
	 * Every scalar but null is a string, so that 3.10 is not 3.1 and `on` is not true. Aliases and merge
	 * keys are expanded, and tags are ignored. Of several documents, the last one that is not empty
	 * counts.
	 */
	SYNTAX_YAML,

	/*
	 * The result has one member, the root element. An element that holds only text is that text, trimmed.
	 * Any other is an object of its attributes ("@name"), its elements and its text ("#text"). Elements
	 * that share a name are members that share a name, so cJSON_ArrayForEach visits them all.
	 */
	SYNTAX_XML,
};

/* `text` may start with a byte-order mark. What is malformed or too large is an ERROR_INPUT. */
int document_parse(cJSON **out, enum syntax syntax, struct span text, struct error *err);

/* The syntax that a file's name implies. It is JSON unless the name says otherwise. */
enum syntax document_syntax(const char *path);

/* What a chain of keys leads to, or NULL: document_at(json, STRINGS("tool", "uv")). `json` may be NULL. */
const cJSON *document_at(const cJSON *json, const char *const *keys);

/* The same if it is a string, or an XML element's text; otherwise NULL. */
const char *document_text(const cJSON *json, const char *const *keys);

/* Appends `value` if it is a string, or else the strings directly inside it. `value` may be NULL. */
void document_strings(struct strvec *out, const cJSON *value);
