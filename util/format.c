#include "util/format.h"

int format_check(const cJSON *object, int known, const char *name, struct error *err)
{
	int found = json_int(object, "format", 0);

	if (found > known)
		return error_set(err, ERROR_INPUT,
				 "%s has format %d, and this assay reads up to %d; upgrade assay", name,
				 found, known);
	return 0;
}
