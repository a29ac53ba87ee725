#include "sandbox/timezone.h"

#include "util/file.h"
#include "util/strvec.h"

/* TZ may name a file of the host's, which a guest would not find at that path. */
static const char *named_file(void)
{
	const char *zone = getenv("TZ");

	zone = zone && *zone == ':' ? zone + 1 : zone;
	return zone && *zone == '/' ? zone : NULL;
}

char *timezone_file(void)
{
	const char *named = named_file(), *path = named ? named : "/etc/localtime";
	AUTO_BUF rules = {0};

	if (file_read(&rules, path, MIB, &(struct error){0}) < 0 || !span_starts(buf_span(&rules), "TZif"))
		return NULL;
	return realpath(path, NULL);
}

const char *timezone_variable(void)
{
	return named_file() ? NULL : getenv("TZ");
}

struct digest timezone_key(void)
{
	AUTO_FREE char *path = timezone_file();
	const char *variable = timezone_variable();
	struct hasher hasher = hasher_start();
	AUTO_BUF rules = {0};

	if (path)
		file_read(&rules, path, MIB, &(struct error){0});
	hasher_add_all(&hasher, STRINGS(path ? path : "", variable));
	hasher_add(&hasher, buf_span(&rules));
	return hasher_finish(&hasher);
}
