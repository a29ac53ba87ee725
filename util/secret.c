#include "util/secret.h"

#include "util/credential.h"
#include "util/dictionary.h"
#include "util/regex.h"
#include "util/spelling.h"

/* A dictionary of secrets takes no more words once it has this many bytes of them. */
#define DICTIONARY_BYTES MIB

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
	"do[por]_v1_[0-9a-f]{64}|shp(?:at|ss|ca)_[0-9a-f]{32}|dckr_pat_[\\w-]{20,}+|GOCSPX-[\\w-]{24,}+|" \
	"hvs\\.[\\w-]{24,}+|xai-[A-Za-z0-9]{40,}+|AGE-SECRET-KEY-1[A-Z0-9]{50,}+|" \
	"discord(?:app)?\\.com/api/webhooks/\\d{1,24}+/([\\w-]{30,}+))"

/* The places where a URL or a command takes a password. */
#define URL_PASSWORD "://[\\w.%+@-]{0,100}+:([^\\s/\"'`]{1,200})@"
#define DSN_PASSWORD "[\"'`=]\\w{1,40}+:([^\\s/\"'`]{1,200})@tcp\\("
#define CURL_PASSWORD "curl (?:[^\\n]{0,200}? )?(?:-u|--user) [\"']?[\\w.@-]{1,100}+:([^\\s\"'`\\\\]{1,200}+)"
#define MYSQL_PASSWORD "mysql(?:dump|admin)? (?:[^\\n]{0,200}? )?-p[\"']?([^\\s\"'`\\\\]{1,200}+)"
#define LOGIN_PASSWORD "(?:sshpass -p|docker login (?:[^\\n]{0,200}? )?-p|redis-cli (?:[^\\n]{0,200}? )?-a) " \
	"[\"']?([^\\s\"'`\\\\]{1,200}+)"
#define SQL_PASSWORD "(?:IDENTIFIED BY|identified by) '([^\\s']{1,200}+)'"

/* The calls that take a password after the user, or a signing key after the message or the algorithm. */
#define ARGUMENT "(?:[^,(){}\\n]|\\{[^{}]{0,300}+\\}|\\([^()]{0,200}+\\)){1,120}+"
#define CALL_PASSWORD "(?i:log_?in|sign_?in|authenticate|(?:basic|digest)_?auth|credentials?|" \
	"passwordauthentication|(?:jwt|jsonwebtoken)(?:\\.|::)(?:sign|verify|encode|decode)|create_?hmac)" \
	"\\(\\s{0,40}+" ARGUMENT ",\\s{0,40}+b?[\"']([^\\s\"'`\\\\]{1,256}+)[\"']"

#define URL_TOKEN "://(?:([\\w-]{16,200}+)(?::[\\w-]{0,20}+)?|[\\w.-]{0,100}+:([\\w+/=]{16,200}+))@"

/*
 * A private key is taken line by line, since a diff may show any line alone and behind a number and a sign.
 * A line's own leading plus signs cannot be told from a diff's, so the secret starts after them.
 */
#define BASE64 "[A-Za-z0-9+/]"
#define NO_ALPHABET "(?!(?i)abcdefgh|0123456789)" SOON(BASE64, "[g-z]") SOON(BASE64, "[G-Z]")
#define LINE_START "(?:^|(?<=[\\s\"'|:]))[-+]?"
#define LINE_END "(?:\\\\r)?(?:\\\\n)?[\"',+ \\\\]{0,4}$"
#define NEXT_LINE LINE_END "\\r?\\n(?:[-+ \\t0-9|:]{0,24}[ \\t|:])?[-+]?[ \\t]{0,24}[\"']?"
#define KEY_LINE "\\+{0,9}+(" BASE64 "{2,76}+={0,2}+)(?=" LINE_END ")"
#define KEY_IN_STRING "PRIVATE KEY-----(?:\\\\r|\\\\n| )++(" BASE64 "[A-Za-z0-9+/=\\\\ ]{40,}+)"
#define KEY_FIRST "PRIVATE KEY-----" NEXT_LINE "(?=" BASE64 "{16})" KEY_LINE
#define KEY_LAST LINE_START "(?=[A-Za-z0-9+/=]{4,76}+" NEXT_LINE "-----END [A-Z ]{0,12}PRIVATE KEY)" KEY_LINE
#define KEY_FULL LINE_START "(?=" BASE64 "{62}[A-Za-z0-9+/=]{2}(?:[A-Za-z0-9+/=]{6}){0,2}" LINE_END ")" \
	NO_ALPHABET KEY_LINE
#define KEY_AFTER_FULL "(?=[\\r\\n])(?<=" BASE64 "{64})" NEXT_LINE "(?=" BASE64 "{16})" NO_ALPHABET KEY_LINE

/* In each pattern the capturing group, if there is one, is the secret. It must also pass `is_secret`. */
static const struct shape {
	const char *pattern;
	enum secret_kind kind;
	bool (*is_secret)(struct span value);
} shapes[] = {
	{ISSUED, SECRET_KEY},
	{KEY_IN_STRING "|" KEY_FIRST, SECRET_KEY},
	{KEY_LAST, SECRET_BASE64},
	{KEY_FULL, SECRET_BASE64, spelling_is_random},
	{KEY_AFTER_FULL, SECRET_BASE64, spelling_is_random},
	{URL_TOKEN, SECRET_KEY, spelling_is_random},
	{URL_PASSWORD "|" DSN_PASSWORD "|" CURL_PASSWORD "|" MYSQL_PASSWORD "|" LOGIN_PASSWORD "|" SQL_PASSWORD,
	 SECRET_PASSWORD, credential_is_password},
	{CALL_PASSWORD, SECRET_PASSWORD, credential_is_argument},
};
/* clang-format on */

/* Made once, and kept until the process ends. */
static struct regex *shape_regexes[COUNT(shapes)];
static struct strvec our_values;

static struct dictionary remembered;
static pthread_rwlock_t remembered_lock = PTHREAD_RWLOCK_INITIALIZER;

/* Of a value with several lines, such as a private key, only the random ones are secret. */
static void note_variable(struct span name, struct span value)
{
	bool one_line = !span_has(span_trim(value), span_of("\n"));

	for (struct span line; span_next_line(&value, &line);)
		if (credential_is_distinctive(name, line) && (one_line || spelling_is_random(line)))
			strvec_adopt(&our_values, span_dup(line));
}

static void prepare(void)
{
	for (size_t i = 0; i < COUNT(shapes); i++)
		shape_regexes[i] = regex_of(shapes[i].pattern);
	for (char **variable = environ; variable && *variable; variable++) {
		struct span value = span_of(*variable), name;

		if (span_next(&value, '=', &name))
			note_variable(name, value);
	}
}

static bool find_shape(struct secrets *out, struct span text, size_t index)
{
	const struct shape *shape = &shapes[index];
	size_t offset = 0;
	struct span value;
	int found;

	while ((found = regex_next(shape_regexes[index], text, &offset, &value)) > 0)
		if (!shape->is_secret || shape->is_secret(value))
			*PUSH(out) = (struct secret){value, shape->kind};
	return found == 0;
}

void secrets_add_each(struct secrets *secrets, struct span text, struct secret value)
{
	size_t len = value.value.len;

	for (const char *at; len && text.len && (at = memmem(text.data, text.len, value.value.data, len));) {
		*PUSH(secrets) = (struct secret){{at, len}, value.kind};
		text = span_skip(text, (size_t)(at - text.data) + len);
	}
}

static int by_place(const void *a, const void *b)
{
	const char *first = ((const struct secret *)a)->value.data;
	const char *second = ((const struct secret *)b)->value.data;

	return (first > second) - (first < second);
}

static const char *end_of(const struct secret *secret)
{
	return secret->value.data + secret->value.len;
}

void secrets_settle(struct secrets *secrets)
{
	if (!secrets->len)
		return;
	struct secret *last = secrets->items;

	qsort(secrets->items, secrets->len, sizeof(*secrets->items), by_place);
	EACH(secret, secrets) {
		if (secret->value.data >= end_of(last)) {
			*++last = *secret;
			continue;
		}
		last->value.len = (size_t)(MAX(end_of(last), end_of(secret)) - last->value.data);
		last->kind = MAX(last->kind, secret->kind);
	}
	secrets->len = (size_t)(last + 1 - secrets->items);
}

/* A tag stands where a secret stood, and must not be taken for another. */
static void drop_tags(struct secrets *secrets, struct span text)
{
	struct span tag;
	bool more = secret_next_tag(&text, &tag);
	size_t kept = 0;

	EACH(secret, secrets) {
		while (more && tag.data + tag.len <= secret->value.data)
			more = secret_next_tag(&text, &tag);
		if (!more || end_of(secret) <= tag.data)
			secrets->items[kept++] = *secret;
	}
	secrets->len = kept;
}

bool secrets_recognise(struct secrets *out, struct span text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	bool finished = credentials_find(out, text);

	pthread_once(&once, prepare);
	for (size_t i = 0; finished && i < COUNT(shapes); i++)
		finished = find_shape(out, text, i);
	secrets_settle(out);
	drop_tags(out, text);
	EACH(value, &our_values)
		secrets_add_each(out, text, (struct secret){span_of(*value), SECRET_OURS});
	secrets_settle(out);
	return finished;
}

bool secret_is_distinctive(const struct secret *secret)
{
	return secret->kind != SECRET_BASE64 && credential_stands_out(secret->value);
}

static void add_word(struct dictionary *dictionary, struct span value)
{
	if (dictionary->nodes.len + value.len <= DICTIONARY_BYTES)
		dictionary_add(dictionary, value);
}

void secrets_remember(const struct strvec *values)
{
	pthread_rwlock_wrlock(&remembered_lock);
	EACH(value, values)
		add_word(&remembered, span_of(*value));
	dictionary_link(&remembered);
	pthread_rwlock_unlock(&remembered_lock);
}

static void add_repeat(void *secrets, struct span value)
{
	*PUSH((struct secrets *)secrets) = (struct secret){value, SECRET_PASSWORD};
}

bool secrets_find(struct secrets *out, struct span text)
{
	AUTO_DICTIONARY recognised = {0};
	AUTO_SECRETS repeats = {0};
	bool finished = secrets_recognise(out, text);

	EACH(secret, out)
		if (secret_is_distinctive(secret))
			add_word(&recognised, secret->value);
	dictionary_link(&recognised);
	dictionary_search(&recognised, text, add_repeat, &repeats);
	pthread_rwlock_rdlock(&remembered_lock);
	dictionary_search(&remembered, text, add_repeat, &repeats);
	pthread_rwlock_unlock(&remembered_lock);
	secrets_settle(&repeats);
	drop_tags(&repeats, text);
	EACH(repeat, &repeats)
		*PUSH(out) = *repeat;
	secrets_settle(out);
	return finished;
}

bool secret_next_tag(struct span *rest, struct span *tag)
{
	size_t mark = strlen(REDACTED_MARK);

	for (const char *at; rest->len && (at = memmem(rest->data, rest->len, REDACTED_MARK, mark));) {
		*rest = span_skip(*rest, (size_t)(at - rest->data));
		*tag = span_head(*rest, SECRET_TAG_BYTES);
		bool whole = tag->len == SECRET_TAG_BYTES && span_ends(*tag, "]") &&
			     strspn(at + mark, "0123456789abcdef") == SECRET_TAG_BYTES - mark - 1;

		*rest = span_skip(*rest, whole ? SECRET_TAG_BYTES : mark);
		if (whole)
			return true;
	}
	return false;
}
