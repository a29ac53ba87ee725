#include "prompts/prompts.h"

#include "util/embed.h"

EMBED(bug_definition, "prompts/bug.md")
EMBED(review_instructions, "prompts/review.md")
EMBED(review_tools, "prompts/review-tools.json")
EMBED(challenge_instructions, "prompts/challenge.md")
EMBED(challenge_tools, "prompts/challenge-tools.json")
EMBED(init_instructions, "prompts/init.md")
EMBED(init_tools, "prompts/init-tools.json")

#define BUG_MARK "{bug}"

/* Written once, by compose. */
static char *review_text, *challenge_text;

/* The reviewer and the challenge must mean the same by "a bug", so both texts take it from one file. */
static char *with_definition(struct span text)
{
	const char *mark = strstr(text.data, BUG_MARK);

	return xformat("%.*s%.*s%s", (int)(mark - text.data), text.data,
		       SPAN_ARGS(span_trim(bug_definition())), mark + strlen(BUG_MARK));
}

static void compose(void)
{
	review_text = with_definition(review_instructions());
	challenge_text = with_definition(challenge_instructions());
}

static pthread_once_t composed = PTHREAD_ONCE_INIT;

struct prompt prompt_review(void)
{
	pthread_once(&composed, compose);
	return (struct prompt){span_of(review_text), review_tools()};
}

struct prompt prompt_challenge(void)
{
	pthread_once(&composed, compose);
	return (struct prompt){span_of(challenge_text), challenge_tools()};
}

struct prompt prompt_init(void)
{
	return (struct prompt){init_instructions(), init_tools()};
}
