#include "prompts/prompts.h"

#include "util/embed.h"

EMBED(review_instructions, "prompts/review.md")
EMBED(review_tools, "prompts/review-tools.json")
EMBED(challenge_instructions, "prompts/challenge.md")
EMBED(challenge_tools, "prompts/challenge-tools.json")

struct prompt prompt_review(void)
{
	return (struct prompt){review_instructions(), review_tools()};
}

struct prompt prompt_challenge(void)
{
	return (struct prompt){challenge_instructions(), challenge_tools()};
}
