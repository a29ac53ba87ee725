/* The input is a patch, a form feed, and the tree's one file, which goes by every name with a dot. */
#include "patch/patch.h"
#include "patch/rebase.h"
#include "util/diff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int read_file(void *bytes, const char *path, struct content *out,
		     struct error *err __attribute__((unused)))
{
	out->exists = strchr(path, '.');
	if (out->exists)
		buf_add(&out->bytes, *(struct span *)bytes);
	return 0;
}

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void require_same(const struct edits *wanted, const struct edits *got)
{
	require(wanted->len == got->len);
	EACH(edit, wanted) {
		const struct edit *twin = edits_find(got, edit->path);

		require(twin && content_equal(&twin->after, &edit->after));
	}
}

/* The two halves of any input also serve as two versions of a file. */
static void check_diff(struct span before, struct span after)
{
	AUTO_DIFFERENCES differences = {0};
	size_t len = before.len;

	diff_lines(&differences, before, after);
	EACH(difference, &differences)
		len += difference->added.len - difference->removed.len;
	require(len == after.len);
}

/* A change carried over to the version that it started from, or to any other, must not crash. */
static void check_rebase(struct span before, struct span after)
{
	AUTO_BUF merged = {0};
	struct error err;

	rebase_change(&merged, before, after, before, &err);
	rebase_change(&merged, before, after, span_skip(before, before.len / 3), &err);
	require(rebase_is_done(before, after, after));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span file = {(const char *)data, size}, patch = {0};
	struct patch_source source = {read_file, &file};
	AUTO_EDITS edits = {0};
	AUTO_EDITS again = {0};
	AUTO_BUF emitted = {0};
	AUTO_BUF unified = {0};
	struct error err;

	span_next(&file, '\f', &patch);
	check_diff(patch, file);
	check_rebase(patch, file);
	if (v4a_plan(&edits, patch, &source, &err) < 0) {
		require(err.kind == ERROR_INPUT && !edits.len);
		return 0;
	}
	unified_emit(&unified, &edits, span_of(""));
	if (v4a_emit(&emitted, &edits, span_of(""), &err) < 0)
		return 0;
	require(v4a_plan(&again, buf_span(&emitted), &source, &err) == 0);
	require_same(&edits, &again);
	require(edits_merge(&again, &edits));
	require_same(&edits, &again);
	return 0;
}
