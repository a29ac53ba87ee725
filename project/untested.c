#include "project/untested.h"

#include "project/file_kind.h"
#include "project/language.h"

void untested_release(struct untested *untested)
{
	free(untested->root);
	free(untested->test_file);
	*untested = (struct untested){0};
}

int untested_find(struct untested *out, struct repo *repo, const struct oid *tree,
		  const struct strvec *changed_paths, const struct stack *stack,
		  const struct test_report *report, bool green, bool own_command, struct error *err)
{
	AUTO_FILESET files = {0};

	(void)stack;
	if (report ? (report->counted ? test_report_count(report, TEST_PASSED) > 0 : green) : own_command)
		return 0;
	if (fileset_open(&files, repo, tree, err) < 0)
		return -1;
	for (const struct language *const *each = languages; *each; each++)
		EACH(changed, changed_paths) {
			if (!path_is_listed(*changed, (*each)->sources))
				continue;
			EACH(path, &files.paths)
				if (path_is_listed(*path, (*each)->sources) && path_is_test(*path)) {
					*out = (struct untested){xstrdup(""),
								 (*each)->name ? (*each)->name : "other",
								 xstrdup(*path)};
					return 1;
				}
			break;
		}
	return 0;
}
