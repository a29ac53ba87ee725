#include "agent/brief/search.h"

#include "agent/change/source.h"
#include "project/file_kind.h"
#include "repo/tree.h"
#include "util/parallel.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/regex.h"
#include "util/text.h"

#define FILE_BYTES (4 * MIB)
#define LINE_BYTES 240
/* A pattern may take a time that grows with the square of the line, so longer ones are tried in pieces. */
#define PIECE_BYTES (2 * KIB)
#define SEARCH_SECONDS 30
#define LINES_PER_CHECK 16
/* How many files are searched side by side. */
#define BATCH 128
/*
 * Redacting costs far more than matching, so among more files than this only those that match are redacted.
 * A line with a secret is then never a result: whether it showed would tell if the pattern fits the secret.
 */
#define MANY_FILES 2000

/* The search of one file. */
struct probe {
	struct buf results;
	bool skipped, failed;
	struct error error;
};

struct searching {
	struct repo *repo;
	const struct regex *regex;
	struct halt halt;
	size_t limit;
	bool many_files;
	const struct entry *batch;
	struct probe probes[BATCH];
	struct buf results;
	size_t skipped;
	bool full;
};

static void searching_release(struct searching *searching)
{
	for (size_t i = 0; i < BATCH; i++)
		buf_release(&searching->probes[i].results);
	buf_release(&searching->results);
}

/* Returns as regex_next does, with the place of the match in `*at`. */
static int find_in_line(const struct regex *regex, struct span line, size_t *at)
{
	for (size_t start = 0;; start += PIECE_BYTES - LINE_BYTES) {
		struct span piece = span_head(span_skip(line, start), PIECE_BYTES), match;
		int found = regex_next(regex, piece, &(size_t){0}, &match);

		if (found > 0)
			*at = match.len ? (size_t)(match.data - line.data) : start;
		if (found || start + PIECE_BYTES >= line.len)
			return found;
	}
}

static void add_result(struct buf *out, const char *path, size_t number, struct span line, size_t at)
{
	size_t start =
		line.len > LINE_BYTES && at > LINE_BYTES / 2 ? text_head(line, at - LINE_BYTES / 4).len : 0;
	struct span shown = text_head(span_skip(line, start), LINE_BYTES);

	source_print_path(out, path);
	buf_printf(out, ":%zu: %s", number, start ? "[...]" : "");
	text_printable(out, shown);
	buf_puts(out, start + shown.len < line.len ? "[...]\n" : "\n");
}

/* Whatever goes wrong here is left for the search of the redacted text to report. */
static bool may_match(const struct searching *searching, struct span text)
{
	size_t count = 0;

	for (struct span line; span_next(&text, '\n', &line);)
		if (find_in_line(searching->regex, line, &(size_t){0}) ||
		    (count++ % LINES_PER_CHECK == 0 && halt_check(&searching->halt, &(struct error){0}) < 0))
			return true;
	return false;
}

static int search_file(struct probe *probe, const struct searching *searching, const struct entry *entry,
		       struct error *err)
{
	AUTO_BUF bytes = {0};
	AUTO_SOURCE source = {0};
	size_t size, at = 0;

	if (object_size(&size, searching->repo, &entry->id, err) < 0 ||
	    (size <= FILE_BYTES && object_read(&bytes, searching->repo, &entry->id, err) < 0))
		return -1;
	if (kind_is_binary(buf_span(&bytes)))
		return 0;
	source_decode(&source, buf_span(&bytes));
	probe->skipped = size > FILE_BYTES;
	if (probe->skipped || (searching->many_files && !may_match(searching, buf_span(&source.plain))))
		return 0;
	probe->skipped = !source_redact(&source);
	for (size_t i = 0; !probe->skipped && i < source.lines.len && probe->results.len <= searching->limit;
	     i++) {
		struct span line = source.lines.items[i];
		bool hidden = searching->many_files && span_has(line, span_of(REDACTED_MARK));
		int found = hidden ? 0 : find_in_line(searching->regex, line, &at);

		if (found < 0)
			return error_set(err, ERROR_INPUT,
					 "the pattern backtracks too much on %s:%zu; simplify it",
					 entry->path, i + 1);
		if (found)
			add_result(&probe->results, entry->path, i + 1, line, at);
		if (i % LINES_PER_CHECK == 0 && halt_check(&searching->halt, err) < 0)
			return -1;
	}
	return 0;
}

static void run_probe(void *context, size_t index)
{
	struct searching *searching = context;
	struct probe *probe = &searching->probes[index];

	buf_release(&probe->results);
	probe->skipped = false;
	probe->failed = search_file(probe, searching, &searching->batch[index], &probe->error) < 0;
}

static int search_batch(struct searching *searching, const struct entry *batch, size_t count,
			struct error *err)
{
	searching->batch = batch;
	parallel_for(count, processor_count(), run_probe, searching);
	for (const struct probe *probe = searching->probes; probe < searching->probes + count; probe++) {
		if (probe->failed) {
			*err = probe->error;
			return -1;
		}
		searching->skipped += probe->skipped;
		for (struct span rest = buf_span(&probe->results), line; span_next(&rest, '\n', &line);) {
			searching->full = searching->results.len + line.len >= searching->limit;
			if (searching->full)
				return 0;
			buf_printf(&searching->results, "%.*s\n", SPAN_ARGS(line));
		}
	}
	return 0;
}

static void keep_matching(struct listing *listing, const char *glob)
{
	size_t kept = 0;

	EACH(entry, listing) {
		if (entry_is_file(entry) && (!glob || !*glob || path_matches(entry->path, glob)))
			listing->items[kept++] = *entry;
		else
			free(entry->path);
	}
	listing->len = kept;
}

int search_tree(struct buf *out, struct repo *repo, const struct oid *tree, const struct search *search,
		struct error *err)
{
	AUTO_REGEX *regex = NULL;
	AUTO_LISTING listing = {0};

	if (regex_compile(&regex, search->pattern, err) < 0 || tree_list(&listing, repo, tree, err) < 0)
		return -1;
	keep_matching(&listing, search->glob);
	if (listing_fetch(repo, &listing, search->halt, err) < 0)
		return -1;
	AUTO(searching_release)
	struct searching searching = {
		.repo = repo,
		.regex = regex,
		.halt = {.deadline = clock_seconds() + SEARCH_SECONDS, .parent = search->halt},
		.limit = search->limit,
		.many_files = listing.len > MANY_FILES,
	};

	for (size_t i = 0; i < listing.len && !searching.full; i += BATCH) {
		if (search_batch(&searching, &listing.items[i], MIN(BATCH, listing.len - i), err) == 0)
			continue;
		if (err->kind != ERROR_HALTED || halt_check(search->halt, err) < 0)
			return -1;
		buf_printf(out, "%s(stopped after %d s, at file %zu of %zu: narrow the search with a glob)\n",
			   buf_text(&searching.results), SEARCH_SECONDS, i + 1, listing.len);
		return 0;
	}
	buf_add(out, buf_span(&searching.results));
	if (searching.skipped)
		buf_printf(out, "(not searched: %zu file%s over %zu MiB)\n", searching.skipped,
			   plural(searching.skipped), FILE_BYTES / MIB);
	if (searching.many_files)
		buf_puts(out, "(not searched, among so many files: lines that hold a secret)\n");
	if (searching.full)
		buf_puts(out, "(more matches than fit: narrow the pattern or the glob)\n");
	else if (!searching.results.len)
		buf_puts(out, listing.len ? "(no matches)\n" : "(no matches: no file fits the glob)\n");
	return 0;
}
