/* cli/hook/install.c: `assay hook install` and `assay hook uninstall`. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/hook/forecast.h"
#include "cli/hook/script.h"
#include "util/file.h"
#include "util/path.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/text.h"

#define HOOK_LIMIT (256 * MIB)

/* Where the hook goes, and what is there now. */
struct site {
	char *path, *earlier_path;
	bool husky;
	bool private; /* inside git's own folder */
	bool in_tree; /* in the work tree, and so perhaps shared with other people */
	bool occupied;
	struct buf text;
	enum script_state state;
};

static void site_release(struct site *site)
{
	free(site->path);
	free(site->earlier_path);
	buf_release(&site->text);
}

/* A link that leads nowhere is still the user's. */
static bool is_taken(const char *path)
{
	return lstat(path, &(struct stat){0}) == 0;
}

static int site_find(struct site *site, struct error *err)
{
	AUTO_REPO *repo = NULL;
	AUTO_BUF printed = {0};

	if (repo_open(&repo, NULL, err) < 0 ||
	    repo_git(repo, &printed, STRINGS("rev-parse", "--path-format=absolute", "--git-path", "hooks"),
		     err) < 0)
		return -1;
	struct span folder = span_trim_end(buf_span(&printed));

	if (span_ends(folder, "/"))
		folder.len--;
	/* husky writes its "_" folder anew at each install. The hooks that last are one level up. */
	site->husky = span_ends(folder, "/.husky/_");
	if (site->husky)
		folder.len -= strlen("/_");
	site->path = xformat("%.*s/pre-push", SPAN_ARGS(folder));
	site->earlier_path = xformat("%s" EARLIER_SUFFIX, site->path);
	site->private = path_is_within(site->path, repo_common_folder(repo));
	site->in_tree = !site->private && path_is_within(site->path, repo_root(repo));
	site->occupied = is_taken(site->path);
	if (access(site->path, F_OK) == 0 && file_read(&site->text, site->path, HOOK_LIMIT, err) < 0)
		return -1;
	site->state = script_recognise(buf_span(&site->text));
	if (site->state == SCRIPT_EDITED)
		return error_set(
			err, ERROR_INPUT,
			"%s has been edited since assay wrote it; move your lines to %s, delete it, and run `assay hook install`",
			site->path, site->earlier_path);
	return 0;
}

static bool calls_assay(const struct site *site)
{
	AUTO_REGEX *call = regex_of("^[^#\\n]*\\bassay\"? hook run\\b");

	return site->state == SCRIPT_FOREIGN && regex_matches(call, buf_span(&site->text));
}

static int set_aside(const struct site *site, struct error *err)
{
	AUTO_BUF earlier = {0};

	/* The same hook again is a tool that has put its own back, as `git lfs update --force` does. */
	if (is_taken(site->earlier_path) && (file_read(&earlier, site->earlier_path, HOOK_LIMIT, err) < 0 ||
					     !span_equal(buf_span(&earlier), buf_span(&site->text))))
		return error_set(
			err, ERROR_INPUT,
			"%s and %s are different hooks; merge them into the first, and delete the second",
			site->path, site->earlier_path);
	if (rename(site->path, site->earlier_path) < 0)
		return error_errno(err, ERROR_INPUT, "cannot move %s", site->path);
	return 0;
}

static int install(const struct site *site, struct error *err)
{
	AUTO_FREE char *program = site->in_tree ? NULL : realpath("/proc/self/exe", NULL);
	bool displaces = site->occupied && site->state == SCRIPT_FOREIGN;
	AUTO_BUF earlier = {0};
	AUTO_BUF text = {0};

	if (displaces && set_aside(site, err) < 0)
		return -1;
	file_read(&earlier, site->earlier_path, HOOK_LIMIT, err);
	script_write(&text, &(struct script){
				    .program = program, .earlier = buf_span(&earlier), .husky = site->husky});
	if (file_write(site->path, buf_span(&text), 0755, err) == 0)
		return 0;
	if (displaces && rename(site->earlier_path, site->path) < 0)
		error_format(err, err->kind, "%s; your hook is now %s", err->message, site->earlier_path);
	return -1;
}

static PRINTF(1, 2) void tell(const char *format, ...)
{
	AUTO_BUF text = {0};
	AUTO_BUF line = {0};

	BUF_ADD_FORMATTED(&text, format);
	text_one_line(&line, buf_span(&text));
	buf_putc(&line, '\n');
	console_write(buf_span(&line));
}

static void explain(const struct site *site)
{
	AUTO_FREE char *on_path = process_find("assay");

	tell("%s %s.", site->state == SCRIPT_OURS ? "Already installed:" : "Installed", site->path);
	if (is_taken(site->earlier_path))
		tell("The hook that was there runs first, as pre-push" EARLIER_SUFFIX ".");
	if (site->in_tree)
		tell("It is in the work tree: commit it to share it. It looks for assay on PATH%s.",
		     on_path ? "" : ", where there is none yet");
	else if (!site->private)
		tell("It runs in every repository whose core.hooksPath is that folder.");
	tell("`git push` now reviews what it pushes, and stops for a confirmed bug. `git push --no-verify` skips that.");
}

/* Bad settings are left for the hook and `assay doctor` to report. */
static void warn_of_emulation(void)
{
	AUTO_REPO *repo = NULL;
	AUTO_SETTINGS settings = {0};
	AUTO_BUF words = {0};
	struct error ignored;

	if (repo_open(&repo, NULL, &ignored) == 0 &&
	    settings_load(&settings, repo, NULL, NULL, &ignored) == 0 &&
	    forecast_push(&words, repo, &settings, 0) > FORECAST_FITS)
		tell("%s", buf_text(&words));
}

static int run_install(const struct invocation *invocation)
{
	AUTO(site_release) struct site site = {0};
	struct error err;

	(void)invocation;
	if (site_find(&site, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (calls_assay(&site)) {
		tell("%s already runs `assay hook run`, so it is left as it is.", site.path);
		warn_of_emulation();
		return EXIT_CLEAN;
	}
	if (install(&site, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	explain(&site);
	warn_of_emulation();
	return EXIT_CLEAN;
}

static int run_uninstall(const struct invocation *invocation)
{
	AUTO(site_release) struct site site = {0};
	struct error err;

	(void)invocation;
	if (site_find(&site, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (site.state != SCRIPT_OURS) {
		tell("assay did not write %s, so nothing was changed.%s", site.path,
		     calls_assay(&site) ? " Remove its `assay hook run` line yourself." : "");
		return EXIT_CLEAN;
	}
	bool restores = is_taken(site.earlier_path);

	if ((restores ? rename(site.earlier_path, site.path) : unlink(site.path)) < 0) {
		error_format_errno(&err, ERROR_INPUT, "cannot remove %s", site.path);
		return console_fail(&err, EXIT_USAGE);
	}
	tell("%s %s.", restores ? "Restored the earlier" : "Removed", site.path);
	return EXIT_CLEAN;
}

const struct command hook_install_command = {
	.name = "hook install",
	.summary = "review every push, and stop it for a confirmed bug",
	.description = "Writes a pre-push hook where git looks for one, or where husky does. A hook\n"
		       "that is there already is kept, and runs first with the same input. Settings\n"
		       "come from git config, such as assay.model, assay.deadline and assay.strict.",
	.run = run_install,
};

const struct command hook_uninstall_command = {
	.name = "hook uninstall",
	.summary = "remove the hook, and restore the one that was there",
	.description = "Removes the hook that `assay hook install` wrote, and restores the one that was\n"
		       "there before. Stored runs and dismissals are kept.",
	.run = run_uninstall,
};
