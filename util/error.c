#include "util/error.h"

static PRINTF(4, 0) void fill(struct error *err, enum error_kind kind, int cause, const char *format,
			      va_list arguments)
{
	struct error filled = {.kind = kind};

	vsnprintf(filled.message, sizeof(filled.message), format, arguments);
	if (cause) {
		size_t len = strlen(filled.message);

		snprintf(filled.message + len, sizeof(filled.message) - len, ": %s", strerror(cause));
	}
	*err = filled;
}

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fill(err, kind, 0, format, arguments);
	va_end(arguments);
}

void error_format_errno(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fill(err, kind, errno, format, arguments);
	va_end(arguments);
}
