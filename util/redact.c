#include "util/redact.h"

#include "util/hash.h"
#include "util/lookup.h"
#include "util/regex.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define SECRET_NAME "(?i:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d)"
#define MIXED(class) "(?=" class "{0,200}?[0-9])(?=" class "{0,200}?[A-Za-z])"
#define VALUE "[A-Za-z0-9_+/=~!@#%^&*-]"
#define BASE64 "[A-Za-z0-9+/]"

/* In each shape the capturing group, if there is one, is the secret. */
static const char *const shapes[] = {
	"\\bsk-" MIXED("[\\w-]") "[\\w-]{20,}+",
	"\\b[sr]k_(?:live|test)_\\w{16,}+",
	"\\b(?:gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\\w{30,}+|glpat-[\\w-]{20,}+)",
	"\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
	"\\b(?:xox[abeprs]-[\\w-]{10,}+|AIza[\\w-]{35}|ya29\\.[\\w-]{20,}+|SG\\.[\\w-]{20,}+\\.[\\w-]{20,}+)",
	"\\b(?:npm_[A-Za-z0-9]{36}|pypi-[\\w-]{50,}+|hf_[A-Za-z0-9]{30,}+)",
	"(?<![\\w-])eyJ[\\w-]{8,}+\\.eyJ[\\w-]{8,}+\\.[\\w-]{8,}+",
	"hooks\\.slack\\.com/services/([\\w/]{20,}+)",
	"\\b(?:Bearer|Basic) " MIXED("[\\w.+/=-]") "([\\w.+/=-]{20,}+)",
	"://[\\w.%+-]{0,100}+:(?![$%{<\\[])([^\\s/@\"'`]{6,200}+)@",
	/* A name that says "secret", given a value that is no word and no expression. */
	SECRET_NAME
	"\\\\?[\"']?[ \\t]{0,9}(?:=>|:=|[:=])[ \\t]{0,9}\\\\?[\"']" MIXED(VALUE) "(" VALUE
										 "{12,}+)\\\\?[\"']",
	SECRET_NAME
	"(?:=|: | = )" MIXED("[A-Za-z0-9+/_-]") "(?![a-z0-9]*+_[a-z0-9_]*+\\b)([\\w+/-]{16,}+=*+)(?![(.\\[])",
	/* A private key within one string; then its lines one by one, as a diff may show any of them alone.
	 */
	"PRIVATE KEY-----(?:\\\\r|\\\\n| )++((?:[A-Za-z0-9+/=]|\\\\[rn]| ){40,}+)",
	"(?:^[-+]?|[\\s\"'|:])(?=" BASE64 "{0,63}?[g-z])(?=" BASE64
	"{0,63}?[G-Z])" MIXED(BASE64) "(" BASE64 "{64}(?:" BASE64 "{6})?)(?=(?:\\\\n)?[\"',+ ]{0,4}$)",
	"PRIVATE KEY-----[\"',+ ]{0,4}\\r?\\n[-+ \\t0-9|\"']{0,24}+([A-Za-z0-9+/=]{16,}+)$",
	"(?:^[-+]?|[\\s\"'|])([A-Za-z0-9+/=]{4,76}+)(?=\\r?\\n[^\\n]{0,24}?-----END [A-Z ]{0,12}PRIVATE KEY)",
};

#define TAG_LEN (sizeof(REDACTED_MARK "123456]") - 1)

struct tag {
	char text[TAG_LEN + 1];
};

/* Written once, by compile_secrets. */
static struct regex *secrets;

static void add_environment(struct buf *pattern)
{
	AUTO_REGEX *secret =
		regex_of("\\A(?:\\w*_)?(?:(?:API_?|ACCESS_|SECRET_|PRIVATE_)KEY|TOKEN|SECRET|PASSWORD)="
			 "(?!/)(.{8,500}+)");

	for (char **variable = environ; variable && *variable; variable++) {
		struct span value;

		if (regex_next(secret, span_of(*variable), &(size_t){0}, &value) <= 0 ||
		    pattern->len > 16 * KIB)
			continue;
		for (size_t i = 0; i < value.len; i++)
			buf_printf(pattern, "\\x%02x", (unsigned char)value.data[i]);
		buf_putc(pattern, '|');
	}
}

static void compile_secrets(void)
{
	AUTO_BUF pattern = {0};

	add_environment(&pattern);
	for (size_t i = 0; i < COUNT(shapes); i++)
		buf_printf(&pattern, "%s%s", i ? "|" : "", shapes[i]);
	secrets = regex_of(buf_text(&pattern));
}

static int next_secret(struct span text, size_t *offset, struct span *secret)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, compile_secrets);
	return regex_next(secrets, text, offset, secret);
}

static struct tag tag_of(struct span secret)
{
	struct tag tag;

	snprintf(tag.text, sizeof(tag.text), REDACTED_MARK "%.6s]", digest_of(secret).hex);
	return tag;
}

void redact(struct buf *out, struct span text)
{
	size_t offset = 0, copied = 0;
	struct span secret;
	int found;

	while ((found = next_secret(text, &offset, &secret)) > 0) {
		size_t start = (size_t)(secret.data - text.data);

		buf_add(out, span_skip(span_head(text, start), copied));
		buf_puts(out, tag_of(secret).text);
		copied = start + secret.len;
	}
	/* Only "no match" clears the rest; a search that gave up does not. */
	buf_add(out,
		found ? span_of("[withheld: could not be searched for secrets]") : span_skip(text, copied));
}

char *redact_dup(const char *text)
{
	struct buf clean = {0};

	if (!text)
		return NULL;
	redact(&clean, span_of(text));
	return buf_take(&clean);
}

bool redact_finds(struct span text)
{
	return next_secret(text, &(size_t){0}, &(struct span){0}) != 0;
}

void redact_json(cJSON *json)
{
	cJSON *child;

	if (streq(json->string, "encrypted_content") || streq(json->string, "signature"))
		return;
	if (cJSON_IsString(json) && redact_finds(span_of(json->valuestring)))
		replace(&json->valuestring, redact_dup(json->valuestring));
	cJSON_ArrayForEach(child, json)
		redact_json(child);
}

static void substitute(struct buf *text, struct span from, struct span to)
{
	struct buf result = {0};
	struct span rest = buf_span(text);

	for (const char *at; from.len && (at = memmem(rest.data, rest.len, from.data, from.len));) {
		buf_add(&result, span_head(rest, (size_t)(at - rest.data)));
		buf_add(&result, to);
		rest = span_skip(rest, (size_t)(at - rest.data) + from.len);
	}
	buf_add(&result, rest);
	buf_release(text);
	*text = result;
}

void redact_value(struct buf *text, struct span secret)
{
	struct tag tag = tag_of(secret);

	substitute(text, secret, span_of(tag.text));
}

bool redact_next_tag(struct span *rest, struct span *tag)
{
	size_t mark = strlen(REDACTED_MARK);

	for (const char *at; rest->len && (at = memmem(rest->data, rest->len, REDACTED_MARK, mark));) {
		*rest = span_skip(*rest, (size_t)(at - rest->data));
		*tag = span_head(*rest, TAG_LEN);
		bool whole = tag->len == TAG_LEN && span_ends(*tag, "]") &&
			     strspn(at + mark, "0123456789abcdef") == TAG_LEN - mark - 1;

		*rest = span_skip(*rest, whole ? TAG_LEN : mark);
		if (whole)
			return true;
	}
	return false;
}

/* A tag is short, so two secrets may share one. It then stands for neither. */
static void find_meanings(struct span *meanings, const struct lookup *tags, struct span original)
{
	size_t offset = 0;

	for (struct span secret; next_secret(original, &offset, &secret) > 0;) {
		struct tag tag = tag_of(secret);
		const size_t *at = lookup_find(tags, span_of(tag.text));

		if (at && !meanings[*at].data)
			meanings[*at] = secret;
		else if (at && !span_equal(meanings[*at], secret))
			meanings[*at].len = 0;
	}
}

void redact_restore(struct buf *out, struct span text, struct span original)
{
	AUTO_LOOKUP tags = {0};

	for (struct span rest = text, tag; redact_next_tag(&rest, &tag);)
		lookup_add(&tags, tag, tags.len);
	AUTO_FREE struct span *meanings = xalloc(tags.len, sizeof(*meanings));

	if (tags.len)
		find_meanings(meanings, &tags, original);
	for (struct span rest = text, tag; redact_next_tag(&rest, &tag); text = rest) {
		struct span secret = meanings[*lookup_find(&tags, tag)];

		buf_add(out, span_head(text, (size_t)(tag.data - text.data)));
		buf_add(out, secret.len ? secret : tag);
	}
	buf_add(out, text);
}
