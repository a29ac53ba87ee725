/* project/languages/c.c: fits the CMake and Make rows to a project. */
#include "project/table.h"

/* Libraries often leave their tests out unless an option asks for them. */
#define TEST_OPTION                                                                                             \
	"(?i)^\\s*option *\\(\\s*((?:\\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z0-9]+_TESTS?)" \
	"\\s+\"[^\"]*\"\\s*+(?!ON\\b)"

void refine_cmake(struct plan *plan)
{
	struct stack *stack = plan->stack;
	AUTO_STRVEC options = {0};
	AUTO_BUF configure = {0};

	all_matches(&options, survey_read(plan->survey, "CMakeLists.txt"), TEST_OPTION);
	buf_puts(&configure, "cmake -S . -B build");
	EACH(option, &options)
		buf_printf(&configure, " -D%s=ON", *option);
	if (survey_any_mentions(plan->survey, "CMakeLists\\.txt", "(?i)^\\s*FetchContent_Declare")) {
		stack->setup = xstrdup(buf_text(&configure));
		buf_puts(&configure, " -DFETCHCONTENT_FULLY_DISCONNECTED=ON");
	}
	replace(&stack->test, xformat("%s && %s", buf_text(&configure), stack->test));
}

void refine_make(struct plan *plan)
{
	struct span makefile = survey_read(plan->survey, plan->variant->marker);
	AUTO_FREE char *target = first_match(makefile, "^(tests?) *:");

	plan->stack->test = xformat("make %s", target ? target : "check");
	if (!survey_finds(plan->survey, "[^/\\n]+\\.(?:c|cc|cpp|cxx)")) {
		plan->stack->name = xstrdup("Make");
		replace(&plan->stack->hint, NULL);
	}
}
