#include "agent/referee/renames.h"

#include "agent/change/outline.h"
#include "util/diff.h"

#define FILE_LIMIT 500
#define NAME_LIMIT 500

/* Each name of `new` stands for the one at the same place in `old`. */
struct renames {
	struct strvec new, old;
};

static void renames_release(struct renames *renames)
{
	strvec_release(&renames->new);
	strvec_release(&renames->old);
}

static void add_rename(struct renames *renames, struct span old, struct span new)
{
	if (old.len && new.len && !span_equal(old, new) && renames->new.len < NAME_LIMIT) {
		strvec_adopt(&renames->old, span_dup(old));
		strvec_adopt(&renames->new, span_dup(new));
	}
}

static struct span stem_of(struct span path)
{
	const char *dot = memrchr(path.data, '.', path.len);

	return dot && dot > path.data ? span_head(path, (size_t)(dot - path.data)) : path;
}

/* A module is named by its whole path, with slashes or dots, or by any one part of it. */
static void add_path(struct renames *renames, const char *old_path, const char *new_path)
{
	struct span old = stem_of(span_of(old_path)), new = stem_of(span_of(new_path)), old_part, new_part;
	AUTO_FREE char *old_dotted = span_dup(old);
	AUTO_FREE char *new_dotted = span_dup(new);

	for (char *slash; (slash = strchr(old_dotted, '/')) || (slash = strchr(new_dotted, '/'));)
		*slash = '.';
	add_rename(renames, old, new);
	add_rename(renames, span_of(old_dotted), span_of(new_dotted));
	while (span_next(&old, '/', &old_part) && span_next(&new, '/', &new_part))
		add_rename(renames, old_part, new_part);
}

/* A definition is renamed if its first line changes in nothing but the name. */
static void add_definitions(struct renames *renames, const struct difference *difference)
{
	struct span removed = difference->removed, old_line, new_line;

	while (span_next_line(&removed, &old_line)) {
		struct span old = outline_read(old_line).name, added = span_head(difference->added, 16 * KIB);

		while (old.len && span_next_line(&added, &new_line)) {
			size_t lead = (size_t)(old.data - old_line.data);
			struct span new = outline_read(new_line).name;

			if (new.len &&
			    span_equal(span_head(old_line, lead),
				       span_head(new_line, (size_t)(new.data - new_line.data))) &&
			    span_equal(span_skip(old_line, lead + old.len),
				       span_skip(new_line, lead + new.len)))
				add_rename(renames, old, new);
		}
	}
}

static void find_renames(struct renames *out, struct edits *moved, const struct referee *referee)
{
	const struct oid *trees = referee->range->tree;
	size_t files = 0;

	EACH(file, &referee->change->files) {
		AUTO_CONTENT base = {0};
		AUTO_CONTENT head = {0};
		AUTO_DIFFERENCES differences = {0};
		struct error err;

		if ((file->status != 'R' && file->status != 'M') || files++ >= FILE_LIMIT ||
		    repo_read(referee->repo, &base, &trees[SIDE_BASE],
			      file->old_path ? file->old_path : file->path, &err) < 0 ||
		    repo_read(referee->repo, &head, &trees[SIDE_HEAD], file->path, &err) < 0)
			continue;
		diff_lines(&differences, buf_span(&base.bytes), buf_span(&head.bytes));
		EACH(difference, &differences)
			add_definitions(out, difference);
		if (file->old_path) {
			add_path(out, file->old_path, file->path);
			*PUSH(moved) = (struct edit){.path = xstrdup(file->path), .after = TAKE(base)};
		}
	}
}

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/* Replaces each new name that stands as a whole word, the longest first. Returns whether there was any. */
static bool put_old_names(char **text, const struct renames *renames)
{
	AUTO_BUF out = {0};
	bool changed = false;

	for (const char *at = *text; *at;) {
		size_t best = 0, len = 0;

		for (size_t i = 0; (at == *text || !is_in_word(at[-1])) && i < renames->new.len; i++) {
			size_t own = strlen(renames->new.items[i]);

			if (own > len && starts_with(at, renames->new.items[i]) && !is_in_word(at[own])) {
				best = i;
				len = own;
			}
		}
		buf_add(&out, len ? span_of(renames->old.items[best]) : (struct span){at, 1});
		changed |= len > 0;
		at += MAX(len, 1);
	}
	replace(text, buf_take(&out));
	return changed;
}

static bool translate(struct finding *finding, const struct renames *renames)
{
	bool changed = put_old_names(&finding->test_command, renames);

	put_old_names(&finding->failure_text, renames);
	EACH(file, &finding->proof) {
		AUTO_FREE char *content = buf_take(&file->after.bytes);

		changed |= put_old_names(&content, renames);
		put_old_names(&file->path, renames);
		buf_puts(&file->after.bytes, content);
	}
	return changed;
}

int renames_try_base(const struct referee *referee, struct finding *finding, enum proof_outcome *outcome,
		     struct error *err)
{
	AUTO(renames_release) struct renames renames = {0};
	AUTO_EDITS moved = {0};
	AUTO_FINDING translated = finding_copy(finding);
	AUTO_EVIDENCE runs = {0};
	struct proof_run run = {.gate = "origin", .side = SIDE_BASE, .edits = &moved, .runs = &runs};
	enum proof_outcome again = *outcome;

	find_renames(&renames, &moved, referee);
	if (moved.len && proof_run(referee, finding, &run, &again, err) < 0)
		return -1;
	run.edits = NULL;
	if (again != PROOF_SHOWED && translate(&translated, &renames) &&
	    proof_run(referee, &translated, &run, &again, err) < 0)
		return -1;
	if (again == PROOF_SHOWED) {
		evidence_add_all(&finding->judgement.runs, &runs);
		*outcome = again;
	}
	return 0;
}
