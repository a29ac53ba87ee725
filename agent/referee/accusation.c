#include "agent/referee/accusation.h"

#include "project/file_kind.h"
#include "util/redact.h"

/* Until a search finds better, the finding points at the first changed file that could be the cause. */
static struct finding new_finding(enum finding_source source, const struct change *change, const char *root,
				  const char *command)
{
	const char *path = NULL;

	EACH(file, &change->files)
		if ((!path || (!folder_holds(root, path) && folder_holds(root, file->path))) &&
		    !path_is_test(file->path) && !path_is_prose(file->path))
			path = file->path;
	return (struct finding){.source = source,
				.judgement = {.verdict = VERDICT_CONFIRMED, .origin = ORIGIN_REGRESSION},
				.severity = SEVERITY_HIGH,
				.path = xstrdup(path ? path : change->files.items[0].path),
				.line = 1,
				.test_command = redact_dup(command)};
}

void accuse_setup(const struct referee *referee, const struct project *project)
{
	const struct stack *stack = lab_stack(referee->lab, project, SIDE_HEAD);
	AUTO_FINDING finding = new_finding(SOURCE_SETUP, referee->change, project->workspace,
					   stack->setup ? stack->setup : "true");

	finding.title = xstrdup("The change breaks the project's set-up");
	finding.explanation = xstrdup("Installing the dependencies works on base, and failed twice on head.");
	evidence_add_all(&finding.judgement.runs, lab_broken_setup(referee->lab, project));
	finding_name(&finding, STRINGS("set-up", stack->key.hex));
	record_put(referee->record, &finding);
}

void accusation_release(struct accusation *accusation)
{
	finding_release(&accusation->finding);
	buf_release(&accusation->names);
	strvec_release(&accusation->commands);
}

void accusation_add(struct accusation *accusation, const struct suite_check *check)
{
	const struct experiment *experiment = &check->experiment;
	struct suite *suite = check->suite->whole;
	bool proven = suite_check_blames_change(check);
	const char *root = suite_folder(suite);
	struct finding *finding = &accusation->finding;
	AUTO_STRVEC failures = {0};
	AUTO_BUF list = {0};
	AUTO_BUF explanation = {0};

	blame_list_failures(&failures, experiment);
	suite_list_tests(&list, &failures);
	const char *names = buf_text(&list);

	if (finding->title && proven != (finding->judgement.verdict == VERDICT_CONFIRMED)) {
		if (!proven)
			return;
		accusation_release(accusation);
		EACH(other, &accusation->referee->suites->in_use)
			(*other)->is_accused = false;
	}
	suite->is_accused = true;
	if (finding->explanation)
		buf_printf(&explanation, "%s ", finding->explanation);
	else
		*finding = new_finding(SOURCE_SUITE, accusation->referee->change, root, NULL);
	buf_printf(&explanation, "The suite%s%s %s on base, and %s twice on head%s%s.", *root ? " of " : "",
		   root, suite_is_green(experiment->base) ? "passes" : "has other failures",
		   experiment->head[0]->timed_out ? "ran out of time" : "failed", *names ? ": " : "", names);
	replace(&finding->title, xstrdup("The change breaks the test suite"));
	replace(&finding->explanation, buf_take(&explanation));
	suite_add_run(&finding->judgement.runs, "fails", "head", experiment->head[0]);
	suite_add_run(&finding->judgement.runs, "fails", "head", experiment->head[1]);
	if (proven)
		suite_add_run(&finding->judgement.runs, "origin", "base", experiment->control[0]);
	else
		finding->judgement.verdict = VERDICT_UNJUDGED;
	buf_puts(&accusation->names, *names ? names : accusation->referee->range->tree[SIDE_HEAD].hex);
	strvec_push(&accusation->commands, suite_command(suite));
}

void accusation_record(struct accusation *accusation)
{
	AUTO_FREE char *command = commands_join(&accusation->commands);

	accusation->finding.test_command = redact_dup(command);
	/* It is named by what fails, so that dismissing it does not dismiss the next breakage too. */
	finding_name(&accusation->finding, STRINGS("suite", buf_text(&accusation->names)));
	record_replace_findings(accusation->referee->record, SOURCE_SUITE,
				&(struct findings){&accusation->finding, command != NULL});
}
