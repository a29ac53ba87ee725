#include "util/redact.h"

#include "util/hash.h"
#include "util/lookup.h"
#include "util/regex.h"

/* clang-format off */
#define SOON(class, wanted) "(?=" class "{0,200}?" wanted ")"
#define MIXED(class) SOON(class, "[0-9]") SOON(class, "[A-Za-z]")

/* Tokens that their issuers mark, at the start of a word or after an escaped newline. */
#define ISSUED "(?:\\b|(?<=\\\\[nrt]))(?:" \
	"sk-" MIXED("[\\w-]") "[\\w-]{20,}+|[sr]k_(?:live|test)_\\w{16,}+|whsec_[A-Za-z0-9+/]{24,}+|" \
	"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\\w{30,}+|glpat-[\\w-]{20,}+|gsk_[A-Za-z0-9]{40,}+|" \
	"A[KS]IA[A-Z0-9]{16}\\b|AIza[\\w-]{35,}+|ya29\\.[\\w-]{20,}+|xox[abeprs]-[\\w-]{10,}+|" \
	"SG\\.[\\w-]{20,}+\\.[\\w-]{20,}+|npm_[A-Za-z0-9]{36,}+|pypi-[\\w-]{50,}+|hf_[A-Za-z0-9]{30,}+|" \
	"eyJ[\\w-]{8,500}+\\.eyJ[\\w-]{8,}+\\.[\\w-]{8,}+|hooks\\.slack\\.com/services/([\\w/]{20,}+)|" \
	"B(?:earer|asic) " MIXED("[\\w.+/=-]") "([\\w.+/=-]{20,}+))"

#define URL_PASSWORD "://[\\w.%+-]{0,100}+:(?![$%{<\\[])([^\\s/@\"'`]{6,200}+)@"

/* A name that says "secret", given a value that is no word and no expression. */
#define NAME "(?i:(?:api|access|private|account)[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d)"
#define QUOTE "\\\\?[\"']"
#define QUOTED "[\\w+/=~!@#$%^&*()-]"
#define BARE "[\\w+/-]"
#define ASSIGNED NAME "(?:" \
	"(?:" QUOTE "\\]?)?[ \\t]{0,9}(?:=>|:=|[:=])[ \\t]{0,9}" QUOTE "(?![$%])" MIXED(QUOTED) \
		"(" QUOTED "{12,}+)" QUOTE "|" \
	"(?:=|: | = )" MIXED(BARE) "(?![a-z0-9]*+_[a-z0-9_]*+\\b)(" BARE "{16,}+=*+)(?![(.\\[]))"

/* The same in a .env file, where a shorter value is no name of a variable either. */
#define DOTENV "(?:SECRET|TOKEN|PASSW(?:OR)?D|_PASS|_KEY(?:_BASE)?)=[\"']?(?![$%/.~])" MIXED("[^\\s\"']") \
	"([\\w+/=~!@#$%^&*.:-]{8,500}+)(?=[\"']?(?:[ \\t]|$))"

/*
 * A private key is taken line by line, since a diff may show any line alone and behind a number and a sign.
 * A line's own leading plus signs cannot be told from a diff's, so the secret starts after them.
 */
#define BASE64 "[A-Za-z0-9+/]"
#define RANDOM "(?!(?i)abcdefgh|0123456789)" SOON(BASE64, "[g-z]") SOON(BASE64, "[G-Z]") /* no alphabet */
#define LINE_START "(?:^|(?<=[\\s\"'|:]))[-+]?"
#define LINE_END "(?:\\\\r)?(?:\\\\n)?[\"',+ \\\\]{0,4}$"
#define NEXT_LINE LINE_END "\\r?\\n(?:[-+ \\t0-9|:]{0,24}[ \\t|:])?[-+]?[ \\t]{0,24}[\"']?"
#define KEY_LINE "\\+{0,9}+(" BASE64 "{2,76}+={0,2}+)(?=" LINE_END ")"
#define KEY_IN_STRING "PRIVATE KEY-----(?:\\\\r|\\\\n| )++(" BASE64 "[A-Za-z0-9+/=\\\\ ]{40,}+)"
#define KEY_FIRST "PRIVATE KEY-----" NEXT_LINE "(?=" BASE64 "{16})" KEY_LINE
#define KEY_OTHER LINE_START "(?:" \
	"(?=" BASE64 "{62}[A-Za-z0-9+/=]{2}(?:[A-Za-z0-9+/=]{6}){0,2}" LINE_END ")" RANDOM SOON(BASE64, "[0-9]") "|" \
	"(?=[A-Za-z0-9+/=]{4,76}+" NEXT_LINE "-----END [A-Z ]{0,12}PRIVATE KEY))" KEY_LINE
#define KEY_AFTER_FULL_LINE "(?=[\\r\\n])(?<=" BASE64 "{64})" NEXT_LINE "(?=" BASE64 "{16})" RANDOM KEY_LINE

/* A tag is passed over whole. In each shape the capturing group, if there is one, is the secret. */
#define TAG "\\[REDACTED:[0-9a-f]{6}\\](*SKIP)(*FAIL)"
static const char *const shapes[] = {
	ISSUED, URL_PASSWORD, ASSIGNED, DOTENV, KEY_IN_STRING, KEY_FIRST, KEY_OTHER, KEY_AFTER_FULL_LINE,
};
/* clang-format on */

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

	buf_puts(&pattern, TAG "|");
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
