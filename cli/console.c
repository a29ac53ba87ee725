#include "cli/console.h"

#include "report/markup.h"
#include "util/file.h"
#include "util/halt.h"
#include "util/parallel.h"
#include "util/redact.h"
#include "util/text.h"

#include <sys/ioctl.h>

#define CLEAR_LINE "\r\033[K"
#define FRAME_NANOSECONDS 120000000
#define SHORTEST_LOG_PAUSE 5.0 /* seconds */
#define LONGEST_LOG_PAUSE 60.0

/* There is one terminal, so there is one of these. */
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	struct task ticker;
	struct buf progress; /* empty while no line is shown */
	double started;
	double next_log, log_pause;
	bool lost_output;
} console = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static bool is_terminal(int fd)
{
	return isatty(fd) && !streq(getenv("TERM"), "dumb");
}

bool console_has_colour(int fd)
{
	return is_terminal(fd) && !span_of(getenv("NO_COLOR")).len;
}

bool console_is_one_stream(void)
{
	struct stat out, errors;

	return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
	       out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
}

static void draw(void)
{
	static const char *const spinner[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
	double elapsed = clock_seconds() - console.started;
	struct winsize size = {0};
	AUTO_BUF line = {0};

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	/* No character is wider in columns than it is long in bytes. */
	buf_printf(
		&line, CLEAR_LINE "%s %3.0fs  %.*s", spinner[(size_t)(elapsed * 8) % COUNT(spinner)], elapsed,
		SPAN_ARGS(text_head(buf_span(&console.progress), size.ws_col > 12 ? size.ws_col - 10U : 70)));
	fd_write_all(STDERR_FILENO, buf_span(&line));
}

static void tick(void *unused)
{
	LOCKED(&console.mutex);

	(void)unused;
	while (console.progress.len) {
		struct timespec next;

		draw();
		clock_gettime(CLOCK_REALTIME, &next);
		next.tv_sec += (next.tv_nsec + FRAME_NANOSECONDS) / 1000000000;
		next.tv_nsec = (next.tv_nsec + FRAME_NANOSECONDS) % 1000000000;
		pthread_cond_timedwait(&console.changed, &console.mutex, &next);
	}
	fd_write_all(STDERR_FILENO, span_of(CLEAR_LINE));
}

/* Starting and stopping the ticker take turns under a lock of their own, since stopping waits for it. */
static void set_progress(struct span text)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	LOCKED(&turn);

	pthread_mutex_lock(&console.mutex);
	buf_release(&console.progress);
	text_one_line(&console.progress, text);
	if (console.started == 0)
		console.started = clock_seconds();
	pthread_cond_signal(&console.changed);
	pthread_mutex_unlock(&console.mutex);
	if (!text.len)
		task_wait(&console.ticker);
	else if (!console.ticker.started)
		task_start(&console.ticker, tick, NULL);
}

void console_quiet(void)
{
	set_progress(span_of(""));
}

/* With no terminal each report takes a line, so they come ever more rarely. */
static bool take_turn_to_log(void)
{
	LOCKED(&console.mutex);
	double now = clock_seconds();

	if (now < console.next_log)
		return false;
	console.log_pause = MIN(MAX(2 * console.log_pause, SHORTEST_LOG_PAUSE), LONGEST_LOG_PAUSE);
	console.next_log = now + console.log_pause;
	return true;
}

static void report(void *context, enum report_kind kind, const char *text)
{
	(void)context;
	if (kind != REPORT_NOTICE && is_terminal(STDERR_FILENO))
		set_progress(span_of(text));
	else if (kind == REPORT_NOTICE || (kind == REPORT_WAITING && take_turn_to_log()))
		console_say("%s", text);
}

const struct observer *console_observer(void)
{
	static const struct observer observer = {report};

	return &observer;
}

void console_write(struct span text)
{
	console_quiet();
	/* A reader that has seen enough, as `head` has, is no failure. */
	if (fd_write_all(STDOUT_FILENO, text) < 0 && errno != EPIPE) {
		console_say("cannot write the output: %s", strerror(errno));
		console.lost_output = true;
	}
}

bool console_delivered(void)
{
	return !console.lost_output;
}

void console_say(const char *format, ...)
{
	AUTO_BUF message = {0};
	AUTO_BUF redacted = {0};
	AUTO_BUF printable = {0};
	AUTO_BUF lines = {0};

	BUF_ADD_FORMATTED(&message, format);
	redact(&redacted, buf_span(&message));
	markup_plain(&printable, buf_span(&redacted), MIB);
	for (struct span rest = buf_span(&printable), line; span_next_line(&rest, &line);)
		buf_printf(&lines, "%s%.*s\n", lines.len ? "     | " : "assay: ", SPAN_ARGS(line));
	console_quiet();
	fd_write_all(STDERR_FILENO, buf_span(&lines));
}

int console_fail(const struct error *err, int status)
{
	console_say("%s", err->message);
	return status;
}
