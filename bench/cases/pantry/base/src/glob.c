#include "glob.h"

bool glob_match(const char *pattern, const char *text)
{
	if (*pattern == '\0')
		return *text == '\0';
	if (*pattern == '*')
		return glob_match(pattern + 1, text) || (*text && glob_match(pattern, text + 1));
	if (*text && (*pattern == '?' || *pattern == *text))
		return glob_match(pattern + 1, text + 1);
	return false;
}
