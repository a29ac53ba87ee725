#include "agent/lab/obstacle.h"

#include "util/process.h"
#include "util/regex.h"

#define PROGRAMS_LIMIT 16

static const struct {
	const char *sign, *cause;
} obstacles[] = {
	{"(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|\\bENOTFOUND\\b|failure in name resolution|"
	 "could not resolve host|name or service not known|no such host|UnknownHostException|dial udp|"
	 "GOPROXY=off|in offline mode",
	 "has no network"},
	{"(?i)no space left on device|\\bENOSPC\\b|disk quota exceeded", "ran out of disk space"},
	{"(?i)read-only file system|\\bEROFS\\b", "cannot write outside its workspace"},
	{"(?i)docker\\.sock|connect to the docker daemon|cannot open display",
	 "has no services of the host's"},
	{"git-lfs\\.github\\.com/spec", "has only pointers for files in Git LFS"},
};

/* A name that the host cannot find either is the change's own mistake. */
static void find_hidden_program(struct strvec *out, struct span output)
{
	AUTO_REGEX *missing =
		regex_of("(?:^|: )([\\w.+-]{1,64}): (?:(?:command )?not found|No such file or directory)$");
	struct span found;

	for (size_t offset = 0, tried = 0;
	     tried < PROGRAMS_LIMIT && regex_next(missing, output, &offset, &found) > 0; tried++) {
		AUTO_FREE char *name = span_dup(found);
		AUTO_FREE char *path = process_find(name);
		AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;

		if (real && !starts_with(real, "/usr/")) {
			strvec_pushf(out, "cannot see %s", name);
			return;
		}
	}
}

void obstacles_find(struct strvec *out, struct span output)
{
	for (size_t i = 0; i < COUNT(obstacles); i++) {
		AUTO_REGEX *sign = regex_of(obstacles[i].sign);

		if (regex_matches(sign, output))
			strvec_push(out, obstacles[i].cause);
	}
	find_hidden_program(out, output);
}
