#include "util/credential.h"

#include "util/regex.h"
#include "util/spelling.h"

/* Names and values are judged by this much of them, which keeps the search linear. */
#define NAME_BYTES 64
#define VALUE_BYTES 256

#define WORD_ENDS " \t\r\n\"'`\\"
#define PUNCTUATION ",;<>()[]{}"

#define SHORTEST_PASSWORD 4
#define SHORTEST_TOKEN 8
#define SHORTEST_KEY 16

/* What a value must be to count as a secret. Each rule also accepts all that those before it do. */
enum rule {
	RULE_NEVER,
	RULE_LONG_RANDOM,
	RULE_RANDOM,
	RULE_DECORATED,
	RULE_ANY_WORD,
};

/* The words that mark a secret. Those that are `glued` count at the end of a word too, as in PGPASSWORD. */
static const struct cue {
	const char *words;
	enum rule rule;
	bool glued;
} cues[] = {
	{"password passwd passphrase", RULE_ANY_WORD, true},
	{"secret apikey secretkey accesskey privatekey authtoken requirepass", RULE_DECORATED, true},
	{"pass pwd pw psk dbpass storepass keypass", RULE_DECORATED},
	{"token", RULE_RANDOM, true},
	{"auth authorization basic bearer credential credentials", RULE_RANDOM},
	{"key keys secrets tokens passwords salt pepper sig cookie session sessionid pat bot",
	 RULE_LONG_RANDOM},
	{"key", RULE_LONG_RANDOM, true},
};

/* Finds the names that may have one of them. */
static const char cue_pattern[] = "(?i)pass|pw|psk|secret|key|token|auth|basic|bearer|credential|salt|pepper|"
				  "sig(?![a-z])|cookie|session|pat\\b|bot\\b";

/* Before "key" or "token", these say that it opens something. */
static const char qualifiers[] =
	"access account admin api app auth bearer bot client encryption license master "
	"private refresh secret signing";
/* A name with one of these is about a password, as in `resetPassword`, more often than it holds one. */
static const char topics[] =
	"ask change confirm edit enter existing forgot has hide incorrect invalid is label "
	"missing no reset show update use weak wrong";
/* After one of these, a "pass" is a round of work, as in `first_pass` and `renderPass`. */
static const char rounds[] =
	"analysis backward compile compiler depth draw final first forward last lighting next "
	"optimization optimizer prev previous render second shadow single third";
/* Random values that are no secrets, and yet have names such as `cache_key` and `token_address`. */
static const char harmless[] = "address cache checksum commit digest fingerprint foreign hash id idempotency "
			       "partition primary pub pubkey public publickey publishable sha sort uuid";
/* A value with one of these is the name of a field or a variable, as "user_password" is. */
static const char labels[] = "credential credentials key pass passphrase passwd password pw pwd secret token";
/* In headers and configuration files, these take a value after a mere space. */
static const char commands[] = "basic bearer password requirepass";
/* What forms, schemas and messages say about a password. */
static const char states[] =
	"bad bail blank confirmed correct encrypted expired filled hashed incorrect invalid length masked max medium "
	"min mismatch missing nullable plain plaintext present readonly redacted required same secure sensitive short "
	"sometimes string strong too unchanged unset valid weak wrong";
/* What people write where a secret would go. */
static const char stock_words[] =
	"a admin api bar boolean change changeit changeme db default dev dummy empty example fake false foo "
	"here hidden key local me my mysql none not null number optional pass passwd password placeholder "
	"postgres pw pwd redacted required root sample secret string test testing text the todo token true "
	"undefined unknown user username value x xxx your";

/* clang-format off */
#define SPACE "[ \\t]{0,80}+"
#define QUOTE "\\\\{0,3}+[\"'`]"
#define CLOSE "(?:" QUOTE ")?\\]?"
#define NEW_LINE SPACE "\\r?\\n[-+ \\t0-9|:]{0,80}" /* with the margin that a diff may give the line */
#define GAP "(?:" NEW_LINE "|" SPACE ")"
#define LITERAL "(?:[bruL@]|r#)?(?:\"\"|'')?(?=" QUOTE ")"
#define TYPE "(?:\\??:[\\w &'.<>\\[\\]|?]{1,60}+| {1,40}+(?:As )?[\\w\\[\\]]{1,20}+|\\[\\w{0,20}+\\]|" \
	" \\{ get;[\\w; ]{1,20}+\\})"
#define DEFAULT "(?:default ?[=:] ?)?"
#define IS SPACE "(?:=>|<-|(?:[:?]|\\|\\|)?=(?![=~])|:-|:(?!:))"
#define CALLS "(?:[\\w.:\\[\\]! ]{0,40}+\\(){1,2}"

/* What may lie between a name and its value, and the most lenient rule that it can justify. */
static const struct link {
	const char *pattern;
	enum rule most;
} links[] = {
	/* key: str = "v"; key := "v"; "key": v; ${KEY:-v} */
	{"(?:" CLOSE IS "|" TYPE SPACE "=)" GAP LITERAL, RULE_ANY_WORD},
	{CLOSE IS SPACE, RULE_ANY_WORD},
	/* <key>v</key> */
	{"(?:" QUOTE ")?(?: [\\w:]{1,20}+=\"[^\"\\n]{0,200}+\")?>(?:<!\\[CDATA\\[)?(?=[^<\\s]{1,256}+<[/]|(?<=\\[))", RULE_ANY_WORD},
	/* name="key" value="v", on one line or two; <key>key</key><string>v</string> */
	{"(?:" QUOTE "|</\\w{1,20}>)?(?:,| \\{)?" GAP
	 "(?:(?:" QUOTE "|\\w{1,20}:)?(?:[Vv]alue|default)" CLOSE IS SPACE "|<(?:string|value)>)", RULE_ANY_WORD},
	/* env.KEY || "v"; key == "v"; #define KEY "v" */
	{CLOSE "\\)?" SPACE "(?:[=!]==?|\\|\\||\\?[?:]|or )" GAP LITERAL, RULE_DECORATED},
	{"[ \\t]" SPACE "(?!`)" LITERAL, RULE_DECORATED},
	/* get("KEY", "v"); setKey("v") */
	{"(?:" QUOTE ",|\\()" SPACE DEFAULT LITERAL, RULE_DECORATED},
	{"(?:" QUOTE ",|\\()" NEW_LINE DEFAULT LITERAL, RULE_RANDOM},
	/* key = Secret("v"); key = ["v"]; var("KEY").unwrap_or("v") */
	{"(?:" CLOSE IS "|" TYPE SPACE "=|" QUOTE "\\))" SPACE "(?:" CALLS "|[\\[{])" GAP DEFAULT LITERAL,
	 RULE_RANDOM},
	/* key{"v"}; auth = ("user", "v") */
	{"(?:\\{|(?:" IS SPACE ")?[(\\[]" QUOTE "[\\w.@-]{1,60}+" QUOTE ", ?)" LITERAL, RULE_RANDOM},
	/* On the next line, in YAML or XML; after a YAML anchor or tag */
	{"(?::|: [|>]-?|>)" NEW_LINE "[ \\t](?=[^\\s:]{1,256}+$)", RULE_RANDOM},
	{": (?:&|!!)[\\w-]{1,40}+ ", RULE_DECORATED},
	/* ENV KEY v; --key v; Bearer v */
	{"[ \\t]" SPACE "(?!`)", RULE_DECORATED},
};
/* clang-format on */

/* Compiled once, and kept until the process ends. */
static struct regex *cue_regex, *link_regexes[COUNT(links)];

static void compile(void)
{
	cue_regex = regex_of(cue_pattern);
	for (size_t i = 0; i < COUNT(links); i++) {
		AUTO_FREE char *anchored = xformat("\\A(?:%s)", links[i].pattern);

		link_regexes[i] = regex_of(anchored);
	}
}

static bool is_one_of(char byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

static bool has_one_of(struct span text, const char *bytes)
{
	for (size_t i = 0; i < text.len; i++)
		if (is_one_of(text.data[i], bytes))
			return true;
	return false;
}

static bool starts_with_one_of(struct span text, const char *bytes)
{
	return has_one_of(span_head(text, 1), bytes);
}

static size_t count_bytes(struct span text, int (*is_wanted)(int))
{
	size_t count = 0;

	for (size_t i = 0; i < text.len; i++)
		count += is_wanted((unsigned char)text.data[i]) != 0;
	return count;
}

static enum rule rule_of_word(struct span word)
{
	for (const struct cue *cue = cues; cue < cues + COUNT(cues); cue++)
		for (struct span rest = span_of(cue->words), each; span_next(&rest, ' ', &each);)
			if ((cue->glued ? word.len >= each.len : word.len == each.len) &&
			    strncasecmp(word.data + word.len - each.len, each.data, each.len) == 0)
				return cue->rule;
	return RULE_NEVER;
}

/* The last word decides. A cue before it, as in `secret_key_base` or `token_type`, counts for little. */
static enum rule rule_of_name(struct span name)
{
	enum rule rule = RULE_NEVER;

	for (struct span rest = name, word, before = {0}; spelling_next_word(&rest, &word); before = word) {
		enum rule own = rule_of_word(word);

		if (spelling_is_among(word, "key token") && spelling_is_among(before, qualifiers))
			rule = RULE_DECORATED;
		else if (spelling_is_among(word, "pass") && spelling_is_among(before, rounds))
			rule = RULE_LONG_RANDOM;
		else if (own)
			rule = own;
		else if (!count_bytes(word, isdigit) && !spelling_is_among(word, "dev prod production value"))
			rule = MIN(rule, RULE_LONG_RANDOM);
	}
	if (rule == RULE_LONG_RANDOM && spelling_has_any(name, harmless))
		return RULE_NEVER;
	return rule > RULE_RANDOM && spelling_has_any(name, topics) ? RULE_RANDOM : rule;
}

static bool is_in_name(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

static struct span name_around(struct span text, struct span cue)
{
	const char *start = cue.data, *end = cue.data + cue.len;

	while (start > text.data && cue.data - start < NAME_BYTES && is_in_name(start[-1]))
		start--;
	while (end < text.data + text.len && end - cue.data < NAME_BYTES && is_in_name(*end))
		end++;
	return (struct span){start, (size_t)(end - start)};
}

/* Whether it stands for a value that is elsewhere: "${KEY}", "{{ key }}", "%s", "<key>", "/run/key". */
static bool is_reference(struct span value)
{
	static const char *const marks[] = {"://", "${", "{{", "#{", "%(", "$("};
	static const char extensions[] = "crt env gpg jks json key p12 pem pfx txt yaml yml";
	const char *dot = memrchr(value.data, '.', value.len);
	bool random = spelling_is_random(value);

	for (size_t i = 0; i < COUNT(marks); i++)
		if (span_starts(value, marks[i]) || (span_has(value, span_of(marks[i])) && (!i || !random)))
			return true;
	if (dot && spelling_is_among(span_skip(value, (size_t)(dot + 1 - value.data)), extensions))
		return true;
	if (random)
		return false;
	return starts_with_one_of(value, "$%{<[(/.~*&^+,;:)]}=?-") || has_one_of(value, "{\\") ||
	       (has_one_of(value, "/") && !count_bytes(value, isdigit));
}

static bool is_placeholder(struct span value)
{
	size_t repeats = 0;

	for (size_t i = 1; i < value.len; i++)
		repeats += value.data[i] == value.data[i - 1];
	if (2 * repeats >= value.len || !count_bytes(value, isalnum))
		return true; /* as "xxxxxxxx" is */
	return !spelling_is_decorated(value) && !spelling_is_random(value) &&
	       spelling_has_only(value, stock_words);
}

bool credential_is_password(struct span value)
{
	return value.len >= SHORTEST_PASSWORD && !is_reference(value) && !is_placeholder(value);
}

/* Whether it names a field, as "new_password2" does, or is a field's caption, as "Kennwort:" is. */
static bool is_label(struct span value)
{
	bool has_number = count_bytes(value, isdigit) > 1;
	bool is_prose = isupper((unsigned char)*value.data) || count_bytes(value, isascii) < value.len;

	if (has_number || has_one_of(value, "!@#$^&*"))
		return false;
	return spelling_has_any(value, labels) || (is_prose && !count_bytes(value, isdigit));
}

/* Whether it has only what encodings and common keys use, and so is no pattern, format or list. */
static bool is_encoded(struct span value)
{
	while (span_ends(value, "="))
		value.len--;
	return !has_one_of(value, "()[]{}<>\\,;?=\"") && !span_has(value, span_of("%s"));
}

/* Whether it is a state, as "too_short" and "hashed" are, or a list of rules, as "required|min:8" is. */
static bool is_description(struct span value)
{
	struct span first;

	if (spelling_has_only(value, states) && !spelling_is_decorated(value))
		return true;
	return spelling_next_word(&value, &first) && spelling_is_among(first, states) &&
	       starts_with_one_of(value, "|:,");
}

/* Whether one of its few words is a password by itself, as in "Tr0ub4dor&3 x". */
static bool has_password_word(struct span value)
{
	size_t words = 0;
	bool found = false;

	for (struct span word; span_next(&value, ' ', &word); words++)
		found |= is_encoded(word) && !is_reference(word) && !is_description(word) &&
			 credential_stands_out(word);
	return found && words <= 4;
}

/* A sentence has short words, or speaks of the password. */
static bool is_passphrase(struct span value)
{
	size_t words = 0;

	for (struct span word; span_next(&value, ' ', &word); words++)
		if (word.len < 4 || count_bytes(word, islower) < word.len || spelling_is_among(word, labels))
			return false;
	return words >= 4;
}

static bool is_key(struct span value, enum rule rule)
{
	bool is_alphabet = span_has(value, span_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));

	if (rule == RULE_LONG_RANDOM && (value.len < SHORTEST_KEY || is_alphabet))
		return false;
	return value.len >= SHORTEST_TOKEN && (rule >= RULE_DECORATED || is_encoded(value)) &&
	       spelling_is_random(value);
}

static bool obeys(struct span value, enum rule rule)
{
	if (has_one_of(value, " \t"))
		return rule == RULE_ANY_WORD && (is_passphrase(value) || has_password_word(value));
	if (!credential_is_password(value) || is_description(value))
		return false;
	if (is_key(value, rule))
		return true;
	if (rule < RULE_DECORATED || value.len < SHORTEST_PASSWORD + 2 || is_label(value))
		return false;
	return rule == RULE_ANY_WORD || spelling_is_decorated(value);
}

/* Whether unquoted text is code: a call, an element, a member, a number or an operation. */
static bool is_expression(struct span value, struct span after)
{
	static const char *const operators[] = {"->", "::", "||", "&&", "?.", "=>", "!=", "==="};
	size_t head = 0;

	if (span_starts(value, "0x") || span_starts(value, "-0x"))
		return value.len < 2 * SHORTEST_KEY;
	while (head < value.len && (isalnum((unsigned char)value.data[head]) || value.data[head] == '_'))
		head++;
	if (head >= SHORTEST_TOKEN && spelling_is_random(span_head(value, head)))
		return starts_with_one_of(after, "(");
	for (size_t i = 0; i < COUNT(operators); i++)
		if (span_has(value, span_of(operators[i])))
			return true;
	if (starts_with_one_of(after, "([<{"))
		return true;
	return !spelling_is_random(value) &&
	       (has_one_of(value, ".+/|?=:") || starts_with_one_of(value, "!@#"));
}

/* A value, and what the text around it says about it. */
struct candidate {
	struct span name, link, rest; /* `rest` runs from the value to the end of the text */
	const char *ends;	      /* the bytes that end the value */
	bool quoted, in_query;
};

static size_t length_until(struct span text, const char *ends)
{
	size_t len = 0;

	while (len < text.len && text.data[len] && !strchr(ends, text.data[len]))
		len++;
	return len;
}

/* Whether the name is that of a variable of the environment or of an option, whose values need no quotes. */
static bool is_setting(const struct candidate *candidate)
{
	if (span_starts(candidate->name, "--"))
		return true;
	return !count_bytes(candidate->name, islower) && !span_starts(candidate->link, " =");
}

/* Brackets and commas usually end a value, but a generated password may hold them. */
static const char *unquoted_ends(const struct candidate *candidate)
{
	struct span rest = span_head(candidate->rest, VALUE_BYTES);
	struct span word = span_head(rest, length_until(rest, WORD_ENDS));
	bool is_parameter = span_is(candidate->link, "=") && !is_setting(candidate);
	bool ends_line = !starts_with_one_of(span_skip(rest, word.len), " \t\"'`");
	bool may_be_code =
		!ends_line || has_one_of(word, ".") || has_one_of(span_skip(word, word.len - 1), PUNCTUATION);

	if (candidate->in_query || (is_parameter && has_one_of(word, "=")))
		return WORD_ENDS PUNCTUATION "&#";
	if (!is_parameter && !may_be_code && is_key(word, rule_of_name(candidate->name)))
		return WORD_ENDS;
	return WORD_ENDS PUNCTUATION;
}

static void find_ends(struct candidate *candidate)
{
	struct span *rest = &candidate->rest;
	size_t escapes = 0;

	while (escapes < 3 && starts_with_one_of(span_skip(*rest, escapes), "\\"))
		escapes++;
	candidate->quoted = true;
	if (starts_with_one_of(span_skip(*rest, escapes), "\"'`")) {
		char quote = rest->data[escapes];

		candidate->ends = quote == '"' ? "\"\\\r\n" : quote == '`' ? "`\\\r\n" : "'\\\r\n";
		*rest = span_skip(*rest, escapes + 1);
	} else if (span_ends(candidate->link, "[") ||
		   (span_ends(candidate->link, ">") && !span_ends(candidate->link, "=>"))) {
		candidate->ends = "<]\r\n";
	} else {
		candidate->quoted = false;
		candidate->ends = unquoted_ends(candidate);
	}
}

/* Unquoted, a plain word is a variable or prose, unless it is a setting's or too long to be either. */
static enum rule rule_unquoted(const struct candidate *candidate, struct span value, enum rule rule)
{
	struct span after = span_skip(candidate->rest, value.len);
	bool is_setting_value = is_setting(candidate) && !starts_with_one_of(after, ",;)([<{");

	if (is_setting_value)
		return span_is(candidate->link, "=") || !is_expression(value, after) ? rule : RULE_NEVER;
	if (is_expression(value, after))
		return RULE_NEVER;
	if (!span_trim(candidate->link).len)
		return MIN(rule,
			   spelling_is_among(candidate->name, commands) ? RULE_RANDOM : RULE_LONG_RANDOM);
	if (value.len >= SHORTEST_KEY && count_bytes(value, islower) == value.len)
		return rule;
	return MIN(rule, RULE_DECORATED);
}

static bool read_value(struct secret *out, const struct candidate *candidate, enum rule rule)
{
	struct span rest = candidate->rest;
	struct span value = span_head(rest, length_until(span_head(rest, VALUE_BYTES), candidate->ends));

	if (!candidate->quoted)
		rule = rule_unquoted(candidate, value, rule);
	if (!rule || !obeys(value, rule))
		return false;
	out->value = span_head(rest, length_until(rest, candidate->ends));
	out->kind = value.len >= SHORTEST_KEY && spelling_is_random(value) ? SECRET_KEY : SECRET_PASSWORD;
	return true;
}

/* Returns 1 if a secret follows `name` in `text`, 0 if none does, and -1 if the search gave up. */
static int find_value(struct secret *out, struct span text, struct span name)
{
	struct span after = span_skip(text, (size_t)(name.data + name.len - text.data));
	enum rule rule = rule_of_name(name);
	bool in_query = name.data > text.data && is_one_of(name.data[-1], "?&");

	for (size_t i = 0; rule && i < COUNT(links); i++) {
		struct candidate candidate = {.name = name, .in_query = in_query};
		int found = regex_next(link_regexes[i], span_head(after, KIB), &(size_t){0}, &candidate.link);

		if (found < 0)
			return -1;
		if (!found)
			continue;
		candidate.rest = span_skip(after, candidate.link.len);
		find_ends(&candidate);
		if (read_value(out, &candidate, MIN(rule, links[i].most)))
			return 1;
	}
	return 0;
}

bool credentials_find(struct secrets *out, struct span text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t offset = 0;
	struct span cue;
	int found;

	pthread_once(&once, compile);
	while ((found = regex_next(cue_regex, text, &offset, &cue)) > 0) {
		struct secret secret;
		struct span passed = name_around(text, cue);

		found = find_value(&secret, text, passed);
		if (found < 0)
			break;
		if (found) {
			*PUSH(out) = secret;
			passed = secret.value;
		}
		offset = (size_t)(passed.data + passed.len - text.data);
	}
	return found == 0;
}

bool credential_is_distinctive(struct span name, struct span value)
{
	enum rule rule = rule_of_name(name);

	if (!rule || value.len < SHORTEST_TOKEN || is_reference(value))
		return false;
	if (is_key(value, rule))
		return true;
	if (rule == RULE_LONG_RANDOM)
		return false;
	if (spelling_has_only(value, stock_words) && !has_one_of(value, "!@#$%^&*"))
		return count_bytes(value, isdigit) > SHORTEST_TOKEN;
	return value.len >= SHORTEST_KEY || spelling_is_decorated(value);
}

bool credential_is_argument(struct span value)
{
	return obeys(value, RULE_DECORATED);
}

/*
 * Whether most bytes follow the one before them, as in "0123456789abcdef", which code has as a table of
 * digits.
 */
static bool is_sequence(struct span value)
{
	size_t steps = 0;

	for (size_t i = 1; i < value.len; i++)
		steps += value.data[i] == value.data[i - 1] + 1;
	return 3 * steps > 2 * value.len;
}

bool credential_stands_out(struct span value)
{
	size_t digits = count_bytes(value, isdigit), letters = count_bytes(value, isalpha);

	if (is_sequence(value))
		return false;
	if (value.len >= SHORTEST_KEY && spelling_is_random(value))
		return true;
	if (value.len < SHORTEST_TOKEN || !digits || !letters || spelling_has_only(value, stock_words))
		return false;
	if (has_one_of(value, "!#$%^&*"))
		return true;
	if (value.len < SHORTEST_TOKEN + 2)
		return false;
	return spelling_is_random(value) ||
	       (digits > 1 && !has_one_of(value, "_-./:") && spelling_is_decorated(value));
}
