#include "util/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define MATCH_LIMIT 1000000
#define HEAP_LIMIT_KIB 16384

struct regex {
	pcre2_code *code;
	pcre2_match_context *limits;
};

int regex_compile(struct regex **out, const char *pattern, struct error *err)
{
	pcre2_compile_context *context = pcre2_compile_context_create(NULL);
	int problem;
	size_t at;

	pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					 PCRE2_MULTILINE | PCRE2_NEVER_UTF, &problem, &at, context);
	pcre2_compile_context_free(context);
	if (!code) {
		PCRE2_UCHAR why[256];

		pcre2_get_error_message(problem, why, sizeof(why));
		return error_set(err, ERROR_INPUT, "the pattern is no PCRE2 expression: %s at byte %zu", why,
				 at);
	}
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	*out = xalloc(1, sizeof(**out));
	**out = (struct regex){code, pcre2_match_context_create(NULL)};
	pcre2_set_match_limit((*out)->limits, MATCH_LIMIT);
	pcre2_set_heap_limit((*out)->limits, HEAP_LIMIT_KIB);
	return 0;
}

void regex_release(struct regex **regex)
{
	if (!*regex)
		return;
	pcre2_code_free((*regex)->code);
	pcre2_match_context_free((*regex)->limits);
	free(TAKE(*regex));
}

struct regex *regex_of(const char *pattern)
{
	struct regex *regex = NULL;

	if (regex_compile(&regex, pattern, &(struct error){0}) < 0)
		abort();
	return regex;
}

int regex_next(const struct regex *regex, struct span subject, size_t *offset, struct span *match)
{
	if (*offset > subject.len)
		return 0;
	pcre2_match_data *found = pcre2_match_data_create_from_pattern(regex->code, NULL);
	int groups = pcre2_match(regex->code, (PCRE2_SPTR)(subject.len ? subject.data : ""), subject.len,
				 *offset, 0, found, regex->limits);

	if (groups > 0) {
		const size_t *whole = pcre2_get_ovector_pointer(found),
			     *last = whole + 2 * (size_t)(groups - 1);

		*match = span_head(span_skip(subject, last[0]), last[1] - last[0]);
		*offset = MAX(whole[1], MAX(whole[0], *offset) + 1);
	}
	pcre2_match_data_free(found);
	return groups > 0 ? 1 : groups == PCRE2_ERROR_NOMATCH ? 0 : -1;
}

bool regex_matches(const struct regex *regex, struct span subject)
{
	return regex_next(regex, subject, &(size_t){0}, &(struct span){0}) > 0;
}

bool regex_test(struct span text, const char *pattern)
{
	AUTO_FREE char *match = regex_first(text, pattern);

	return match;
}

char *regex_first(struct span text, const char *pattern)
{
	if (!text.len)
		return NULL;
	AUTO_REGEX *regex = regex_of(pattern);
	struct span match;

	return regex_next(regex, text, &(size_t){0}, &match) > 0 ? span_dup(match) : NULL;
}

void regex_all(struct strvec *out, struct span text, const char *pattern)
{
	AUTO_REGEX *regex = regex_of(pattern);
	struct span match;

	for (size_t at = 0; regex_next(regex, text, &at, &match) > 0;)
		strvec_adopt(out, span_dup(match));
}
