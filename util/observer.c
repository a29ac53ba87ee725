#include "util/observer.h"

#include "util/redact.h"

static PRINTF(3, 0) void report(const struct observer *observer, enum report_kind kind, const char *format,
				va_list arguments)
{
	AUTO_BUF text = {0};
	AUTO_BUF clean = {0};

	if (!observer || !observer->report)
		return;
	buf_vprintf(&text, format, arguments);
	redact(&clean, buf_span(&text));
	observer->report(observer->context, kind, buf_text(&clean));
}

void observer_progress(const struct observer *observer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(observer, REPORT_PROGRESS, format, arguments);
	va_end(arguments);
}

void observer_waiting(const struct observer *observer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(observer, REPORT_WAITING, format, arguments);
	va_end(arguments);
}

void observer_notice(const struct observer *observer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(observer, REPORT_NOTICE, format, arguments);
	va_end(arguments);
}
