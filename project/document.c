#include "project/document.h"

#include "project/syntax/toml.h"
#include "project/syntax/xml.h"
#include "project/syntax/yaml.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

/* toml++ limits the nesting of values, but recurses without limit on the parts of a dotted key. */
#define LONG_TOML_KEY "(?:\\.[ \\t]*+(?:[\\w-]++|\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'[^'\\n]*+')[ \\t]*+){32}"

static int toml_parse(cJSON **out, struct span text, struct error *err)
{
	AUTO_REGEX *long_key = regex_of(LONG_TOML_KEY);
	char complaint[256];
	struct span match;

	if (regex_next(long_key, text, &(size_t){0}, &match) != 0)
		return error_set(err, ERROR_INPUT, "a TOML key has more than 32 parts");
	*out = toml_to_json(text.data, text.len, DOCUMENT_DEPTH, complaint, sizeof(complaint));
	return *out ? 0 : error_set(err, ERROR_INPUT, "not valid TOML: %s", complaint);
}

int document_parse(cJSON **out, enum syntax syntax, struct span text, struct error *err)
{
	static int (*const parsers[])(cJSON **, struct span, struct error *) = {
		[SYNTAX_JSON] = json_parse,
		[SYNTAX_TOML] = toml_parse,
		[SYNTAX_YAML] = yaml_parse,
	};
	AUTO_BUF decoded = {0};
	AUTO_BUF repaired = {0};

	*out = NULL;
	if (text.len > DOCUMENT_LIMIT)
		return error_set(err, ERROR_INPUT, "larger than the limit of %zu MiB", DOCUMENT_LIMIT / MIB);
	/* XML names its own encoding. */
	if (syntax == SYNTAX_XML)
		return xml_parse(out, text, err);
	if (text_decode(&decoded, text, err) < 0)
		return -1;
	text_repair(&repaired, buf_span(&decoded));
	return parsers[syntax](out, buf_span(&repaired), err);
}

enum syntax document_syntax(const char *path)
{
	const char *name = path_name(path);

	if (path_matches_any(name, STRINGS("*.toml", "Pipfile", "uv.lock", "poetry.lock", "pdm.lock",
					   "Cargo.lock", "rust-toolchain")))
		return SYNTAX_TOML;
	if (path_matches_any(name, STRINGS("*.yml", "*.yaml")))
		return SYNTAX_YAML;
	return path_matches_any(name, STRINGS("*.xml", "*.pom", "*.??proj")) ? SYNTAX_XML : SYNTAX_JSON;
}

const cJSON *document_at(const cJSON *json, const char *const *keys)
{
	for (; json && *keys; keys++)
		json = json_get(json, *keys);
	return json;
}

const char *document_text(const cJSON *json, const char *const *keys)
{
	const cJSON *value = document_at(json, keys);

	return cJSON_IsString(value) ? value->valuestring : json_text(value, "#text");
}

void document_strings(struct strvec *out, const cJSON *value)
{
	const cJSON *item;

	if (value && cJSON_IsString(value))
		strvec_push(out, value->valuestring);
	cJSON_ArrayForEach(item, value)
		if (cJSON_IsString(item))
			strvec_push(out, item->valuestring);
}
