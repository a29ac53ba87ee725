#include "util/redact.h"

#include "util/hash.h"
#include "util/lookup.h"
#include "util/regex.h"

#define WITHHELD "[withheld: could not be searched for secrets]"

struct tag {
	char text[SECRET_TAG_BYTES + 1];
};

static struct tag tag_of(struct span secret)
{
	struct tag tag;

	snprintf(tag.text, sizeof(tag.text), REDACTED_MARK "%.6s]", digest_of(secret).hex);
	return tag;
}

static void write_tagged(struct buf *out, struct span text, const struct secrets *secrets)
{
	EACH(secret, secrets) {
		size_t start = (size_t)(secret->value.data - text.data);

		buf_add(out, span_head(text, start));
		buf_puts(out, tag_of(secret->value).text);
		text = span_skip(text, start + secret->value.len);
	}
	buf_add(out, text);
}

/* A text is often its own `written`, and searching it for each of its secrets would take quadratic time. */
static bool occurs_in(struct span written, struct span value)
{
	return (uintptr_t)value.data - (uintptr_t)written.data < written.len || span_has(written, value);
}

static void drop_made_up(struct secrets *secrets, struct span written, const struct lookup *real)
{
	size_t kept = 0;

	EACH(secret, secrets)
		if (secret->kind == SECRET_OURS || lookup_find(real, secret->value) ||
		    !occurs_in(written, secret->value))
			secrets->items[kept++] = *secret;
	secrets->len = kept;
}

void redact_edited(struct buf *out, struct span text, struct span original, struct span written)
{
	AUTO_SECRETS secrets = {0};
	AUTO_SECRETS originals = {0};
	AUTO_LOOKUP real = {0};

	if (!secrets_find(&secrets, text) || (original.len && !secrets_find(&originals, original))) {
		buf_puts(out, WITHHELD);
		return;
	}
	EACH(secret, &originals) {
		bool is_first = !lookup_find(&real, secret->value);

		lookup_add(&real, secret->value, 0);
		/* By its tag, a patch can move a secret to where nothing marks it as one. */
		if (is_first && span_has(written, span_of(tag_of(secret->value).text)))
			secrets_add_each(&secrets, text, *secret);
	}
	drop_made_up(&secrets, written, &real);
	secrets_settle(&secrets);
	write_tagged(out, text, &secrets);
}

void redact_except(struct buf *out, struct span text, struct span written)
{
	redact_edited(out, text, span_of(""), written);
}

void redact(struct buf *out, struct span text)
{
	redact_except(out, text, span_of(""));
}

char *redact_dup(const char *text)
{
	struct buf clean = {0};

	if (!text)
		return NULL;
	redact(&clean, span_of(text));
	return buf_take(&clean);
}

void redact_json(cJSON *json)
{
	cJSON *child;

	if (streq(json->string, "encrypted_content") || streq(json->string, "signature"))
		return;
	if (cJSON_IsString(json)) {
		struct span text = span_of(json->valuestring);
		struct buf clean = {0};

		redact_except(&clean, text, streq(json->string, "arguments") ? text : span_of(""));
		replace(&json->valuestring, buf_take(&clean));
	}
	cJSON_ArrayForEach(child, json)
		redact_json(child);
}

void redact_value(struct buf *text, struct span secret)
{
	AUTO_BUF before = TAKE(*text);
	AUTO_SECRETS places = {0};

	secrets_add_each(&places, buf_span(&before), (struct secret){secret, SECRET_OURS});
	write_tagged(text, buf_span(&before), &places);
}

/* What the tags of a text stand for. */
struct glossary {
	struct lookup tags; /* gives the index in `meanings` */
	struct span *meanings;
	size_t unexplained;
};

static void glossary_release(struct glossary *glossary)
{
	lookup_release(&glossary->tags);
	free(glossary->meanings);
}

/* A tag is short, so two values may share one. It then stands for neither. */
static void glossary_offer(struct glossary *glossary, struct span value)
{
	const size_t *at = lookup_find(&glossary->tags, span_of(tag_of(value).text));

	if (at && !glossary->meanings[*at].data) {
		glossary->meanings[*at] = value;
		glossary->unexplained--;
	} else if (at && !span_equal(glossary->meanings[*at], value)) {
		glossary->meanings[*at].len = 0;
	}
}

/* A patch that an earlier release stored may have a tag for a value that is no longer taken for a secret. */
static void offer_other_values(struct glossary *glossary, struct span original)
{
	static const char *const patterns[] = {
		"(?<=[\"'=])[\\w+/=~!@#$%^&*.:-]{8,500}+",
		"(?<=[\"'])[\\w+/=~!@#$%^&*()-]{12,500}+",
		"(?<![\\w+/-])[\\w+/-]{16,500}+=*+",
		"(?<=:)[^\\s/@\"'`]{6,200}+(?=@)",
	};

	for (size_t i = 0; glossary->unexplained && i < COUNT(patterns); i++) {
		AUTO_REGEX *regex = regex_of(patterns[i]);
		struct span value;

		for (size_t offset = 0; regex_next(regex, original, &offset, &value) > 0;)
			glossary_offer(glossary, value);
	}
}

static void glossary_make(struct glossary *out, struct span text, struct span original)
{
	AUTO_SECRETS secrets = {0};

	for (struct span tag; secret_next_tag(&text, &tag);)
		lookup_add(&out->tags, tag, out->tags.len);
	out->meanings = xalloc(out->tags.len, sizeof(*out->meanings));
	out->unexplained = out->tags.len;
	if (out->tags.len)
		secrets_find(&secrets, original);
	EACH(secret, &secrets)
		glossary_offer(out, secret->value);
	offer_other_values(out, original);
}

void redact_restore(struct buf *out, struct span text, struct span original)
{
	AUTO(glossary_release) struct glossary glossary = {0};

	glossary_make(&glossary, text, original);
	for (struct span rest = text, tag; secret_next_tag(&rest, &tag); text = rest) {
		struct span secret = glossary.meanings[*lookup_find(&glossary.tags, tag)];

		buf_add(out, span_head(text, (size_t)(tag.data - text.data)));
		buf_add(out, secret.len ? secret : tag);
	}
	buf_add(out, text);
}
