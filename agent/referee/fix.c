#include "agent/referee/fix.h"

#include "patch/patch.h"
#include "sandbox/sandbox.h"

struct tree_source {
	struct repo *repo;
	const struct oid *tree;
};

static int read_tree(void *context, const char *path, struct content *out, struct error *err)
{
	const struct tree_source *source = context;

	return repo_read(source->repo, out, source->tree, path, err);
}

static int plan(struct edits *out, struct tree_source source, const char *patch,
		const struct patch_site *site, struct error *err)
{
	edits_release(out);
	if (v4a_plan(out, span_of(patch), &(struct patch_source){read_tree, &source, site}, err) < 0)
		return -1;
	/* V4A has no modes, so a new script is known by its first line, as among a proof's files. */
	EACH(edit, out)
		if (!edit->before.exists && !edit->moved_from)
			edit->after.executable |= span_starts(buf_span(&edit->after.bytes), "#!");
	return 0;
}

int fix_plan(struct edits *out, struct repo *repo, const struct oid *tree, const char *patch,
	     struct error *err)
{
	return plan(out, (struct tree_source){repo, tree}, patch, NULL, err);
}

int fix_plan_submitted(struct finding *finding, struct repo *repo, const struct oid *head, struct error *err)
{
	struct tree_source source = {repo, head};
	struct patch_site site = {finding->path, (size_t)finding->line};
	AUTO_BUF tidy = {0};

	if (plan(&finding->fix, source, finding->patch, &site, err) == 0)
		return 0;
	if (err->kind != ERROR_INPUT)
		return -1;
	v4a_tidy(&tidy, span_of(finding->patch), finding->path, SANDBOX_REPO);
	if (!tidy.len || plan(&finding->fix, source, buf_text(&tidy), &site, err) < 0)
		return -1;
	replace(&finding->patch, buf_take(&tidy));
	return 0;
}

static void take_hunk(void *fix_lines, const char *path, int first_line, const struct strvec *lines)
{
	fix_lines_add_hunk(fix_lines, path, first_line, lines);
}

int fix_emit(struct finding *finding, struct error *err)
{
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};
	struct span written = span_of(finding->patch);

	if (v4a_emit(&patch, &finding->fix, written, err) < 0)
		return -1;
	unified_emit_to(&diff, &finding->fix, written,
			&(struct hunk_listener){take_hunk, &finding->fix_lines});
	EACH(edit, &finding->fix)
		finding->fix_lines.partial |= edit->before.exists != edit->after.exists ||
					      edit->before.executable != edit->after.executable;
	replace(&finding->patch, buf_take(&patch));
	replace(&finding->diff, buf_take(&diff));
	return 0;
}

struct digest fix_key(const struct edits *fix)
{
	AUTO_STRVEC files = {0};

	EACH(edit, fix)
		strvec_pushf(&files, "%d %d %s %s", edit->after.exists, edit->after.executable,
			     digest_of(buf_span(&edit->after.bytes)).hex, edit->path);
	strvec_sort(&files);
	return digest_of_all(strvec_strings(&files));
}
