#include "agent/change/keys.h"

#include "agent/change/describe.h"
#include "agent/change/source.h"
#include "project/file_kind.h"
#include "repo/grep.h"
#include "util/lookup.h"
#include "util/secret.h"

#define NOTICE_LIMIT 10

/* The secrets that are new to their files. The two lists run in step. */
struct keys {
	struct strvec values;
	ARRAY(struct key_place {
		const char *path;
		size_t line;
	})
	places;
};

static void keys_release(struct keys *keys)
{
	strvec_release(&keys->values);
	array_release(&keys->places);
}

/* One side of a file. What is absent, binary or too large has no secrets. */
struct searched_text {
	struct source source;
	struct secrets secrets;
};

static void searched_text_release(struct searched_text *text)
{
	source_release(&text->source);
	array_release(&text->secrets);
}

static int search(struct searched_text *out, struct repo *repo, const struct oid *tree, const char *path,
		  struct error *err)
{
	AUTO_BUF bytes = {0};
	struct entry entry;
	size_t size;

	if (tree_find(&entry, repo, tree, path, err) < 0)
		return -1;
	if (!entry_is_file(&entry))
		return 0;
	if (object_size(&size, repo, &entry.id, err) < 0 ||
	    (size <= DESCRIBE_FILE_BYTES && object_read(&bytes, repo, &entry.id, err) < 0))
		return -1;
	if (kind_is_binary(buf_span(&bytes)))
		return 0;
	source_decode(&out->source, buf_span(&bytes));
	secrets_recognise(&out->secrets, buf_span(&out->source.plain));
	return 0;
}

static int gather(struct keys *keys, const struct changed_file *file, struct repo *repo,
		  const struct range *range, struct error *err)
{
	AUTO(searched_text_release) struct searched_text base = {0};
	AUTO(searched_text_release) struct searched_text head = {0};
	AUTO_LOOKUP old = {0};

	if (search(&head, repo, &range->tree[SIDE_HEAD], file->path, err) < 0)
		return -1;
	if (!head.secrets.len)
		return 0;
	if (search(&base, repo, &range->tree[SIDE_BASE], file->old_path ? file->old_path : file->path, err) <
	    0)
		return -1;
	enum secret_kind least = path_is_test(file->path) ? SECRET_KEY : SECRET_PASSWORD;
	const char *counted = head.source.plain.data;
	size_t line = 1;

	EACH(secret, &base.secrets)
		lookup_add(&old, secret->value, 0);
	EACH(secret, &head.secrets) {
		while (counted < secret->value.data)
			line += *counted++ == '\n';
		if (secret->kind < least || lookup_find(&old, secret->value))
			continue;
		strvec_adopt(&keys->values, span_dup(secret->value));
		*PUSH(&keys->places) = (struct key_place){file->path, line};
	}
	return 0;
}

static int tell(const struct change *change, struct repo *repo, const struct range *range,
		const struct observer *observer, struct error *err)
{
	AUTO(keys_release) struct keys keys = {0};
	AUTO_STRVEC in_base = {0};
	size_t count = 0;

	EACH(file, &change->files)
		if (gather(&keys, file, repo, range, err) < 0)
			return -1;
	if (grep_values(&in_base, repo, &range->tree[SIDE_BASE], &keys.values, err) < 0)
		return -1;
	strvec_sort(&in_base);
	for (size_t i = 0; i < keys.values.len; i++)
		if (!strvec_sorted_has(&in_base, keys.values.items[i]) && ++count <= NOTICE_LIMIT)
			observer_notice(observer,
					"%s:%zu adds what looks like a key or password; "
					"if it is real, take it out of the change and revoke it",
					keys.places.items[i].path, keys.places.items[i].line);
	if (count > NOTICE_LIMIT)
		observer_notice(observer, "the change adds %zu more of what look like keys or passwords",
				count - NOTICE_LIMIT);
	return 0;
}

void keys_report(const struct change *change, struct repo *repo, const struct range *range,
		 const struct observer *observer)
{
	struct error err;

	if (tell(change, repo, range, observer, &err) < 0 && err.kind != ERROR_HALTED)
		observer_notice(observer, "the change could not be searched for keys: %s", err.message);
}
