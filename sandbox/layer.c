#include "sandbox/layer.h"

#include "sandbox/builder.h"
#include "sandbox/image/image.h"
#include "sandbox/setup.h"
#include "util/redact.h"
#include "util/text.h"
#include "util/worker.h"

#include <poll.h>

#define SHORTEST_SECRET 6 /* anything shorter would turn up in innocent files */

/* When the user first hears how a set-up is going, how often after that, and how much of its line. */
#define FIRST_REPORT_SECONDS 2
#define REPORT_SECONDS 1
#define REPORTED_BYTES 200

/* One caller's wait for a layer. */
struct wait {
	const struct sandbox_options *options;
	const char *title;
	atomic_bool *has_started;
	double started, next_report;
	struct buf latest; /* what the set-up is doing, redacted */
};

void layer_report_release(struct layer_report *report)
{
	sandbox_result_release(&report->result);
	strvec_release(&report->proxy.refused);
	*report = (struct layer_report){0};
}

/* Tools take an address apart, so the password in one is a secret in its own right. */
static void add_secret(struct strvec *secrets, const char *variable)
{
	const char *equals = strchr(variable, '='), *value = equals ? equals + 1 : "";

	if (strlen(value) >= SHORTEST_SECRET)
		strvec_push(secrets, value);
	for (const char *at = value; (at = strstr(at, "://"));) {
		at += strlen("://");
		const char *end = memrchr(at, '@', strcspn(at, "/ "));
		const char *colon = end ? memchr(at, ':', (size_t)(end - at)) : NULL;
		const char *start = colon ? colon + 1 : at;

		if (end && end - start >= SHORTEST_SECRET)
			strvec_pushf(secrets, "%.*s", (int)(end - start), start);
	}
}

static int make_order(struct order *order, const struct layer_recipe *recipe, struct error *err)
{
	strvec_push_all(&order->env, STRINGS("http_proxy=" SANDBOX_PROXY, "https_proxy=" SANDBOX_PROXY,
					     "HTTP_PROXY=" SANDBOX_PROXY, "HTTPS_PROXY=" SANDBOX_PROXY));
	if (order_make(order, &recipe->job, err) < 0)
		return -1;
	order->scratch = 0;
	strvec_push_all(&order->env, recipe->secrets);
	for (const char *const *secret = recipe->secrets; secret && *secret; secret++)
		add_secret(&order->secrets, *secret);
	strvec_push_all(&order->keep, recipe->keep);
	strvec_push_all(&order->discard, recipe->discard);
	proxy_ports(&order->ports, recipe->hosts);
	return 0;
}

static int make_request(struct builder_request *out, const char *path, const struct sandbox_options *options,
			const struct layer_recipe *recipe, struct error *err)
{
	*out = (struct builder_request){
		.path = xstrdup(path),
		.kind = options->kind,
		.spill = options->spill,
		.limits = options->limits,
		.store = xstrdup(options->store),
		.image = options->image ? xstrdup(options->image->entry.path) : NULL,
		.image_in_engine = options->image ? xstrdup(options->image->in_engine) : NULL,
	};
	strvec_push_all(&out->mounts, options->mounts);
	strvec_push_all(&out->hosts, recipe->hosts);
	return make_order(&out->order, recipe, err);
}

static void wait_release(struct wait *wait)
{
	buf_release(&wait->latest);
}

/* The line is cut only after it has been redacted, since half a secret would not be recognised. */
static void set_latest(struct wait *wait, struct span line)
{
	AUTO_BUF clean = {0};

	redact(&clean, line);
	buf_set_len(&wait->latest, 0);
	text_one_line(&wait->latest, text_head(buf_span(&clean), REPORTED_BYTES));
}

static void report_if_due(struct wait *wait)
{
	double now = clock_seconds();

	if (now < wait->next_report)
		return;
	wait->next_report = now + REPORT_SECONDS;
	observer_waiting(wait->options->observer, "%s, %.0f s so far%s%s", wait->title, now - wait->started,
			 wait->latest.len ? ": " : "", buf_text(&wait->latest));
}

/* Adds to the halt's error. The notice is for a record that already has another reason. */
static int say_that_it_goes_on(const struct wait *wait, pid_t builder, struct error *err)
{
	if (builder > 0)
		observer_notice(wait->options->observer,
				"%s goes on in the background as process %d; `kill %d` stops it", wait->title,
				builder, builder);
	return error_set(err, ERROR_HALTED, "%s; %s goes on, and the next attempt will use it", err->message,
			 wait->title);
}

static void note_start(const struct wait *wait)
{
	if (wait->has_started)
		*wait->has_started = true;
}

static int await_other_builder(struct wait *wait, const char *path, struct error *err)
{
	for (pid_t builder; cache_is_claimed(&builder, path); report_if_due(wait)) {
		set_latest(wait, span_of("waiting for the one that another attempt began"));
		/* One whose sandbox cannot start is soon over. */
		if (clock_seconds() - wait->started > FIRST_REPORT_SECONDS)
			note_start(wait);
		if (halt_sleep(wait->options->halt, HALT_POLL_MS / 1e3, err) < 0)
			return say_that_it_goes_on(wait, builder, err);
	}
	buf_set_len(&wait->latest, 0);
	return 0;
}

/* Returns whether the answer was among the frames. */
static bool take_frames(struct builder_answer *out, struct wait *wait, struct inbox *inbox)
{
	for (struct frame frame; inbox_next(inbox, &frame) > 0;) {
		if (frame.type == FRAME_DONE)
			return wire_builder_answer(&(struct wire){.in = frame.payload}, out);
		if (frame.type == FRAME_STARTED)
			note_start(wait);
		else if (frame.type == FRAME_NOTICE)
			observer_notice(wait->options->observer, "%.*s", SPAN_ARGS(frame.payload));
		else
			set_latest(wait, frame.payload);
	}
	return false;
}

static int run_builder(struct builder_answer *out, struct wait *wait, struct builder_request *request,
		       struct error *err)
{
	AUTO_BUF input = {0};
	AUTO_WORKER worker = {0};
	AUTO_INBOX inbox = {0};
	bool answered = false;

	wire_builder_request(&(struct wire){.out = &input}, request);
	if (halt_check(wait->options->halt, err) < 0 ||
	    worker_start(&worker, BUILDER_NAME, buf_span(&input), err) < 0)
		return -1;
	for (pid_t pid = worker.pid; !answered; report_if_due(wait)) {
		if (halt_check(wait->options->halt, err) < 0)
			return worker_let_go(&worker) ? say_that_it_goes_on(wait, pid, err) : -1;
		if (poll(&(struct pollfd){worker.output, POLLIN}, 1, HALT_POLL_MS) <= 0)
			continue;
		if (!inbox_fill(&inbox, worker.output))
			break;
		answered = take_frames(out, wait, &inbox);
	}
	int status = worker_stop(&worker);

	if (status || !answered)
		return error_set(err, ERROR_FATAL, "the process of %s ended with status %d; try again",
				 wait->title, status);
	return 0;
}

static int take_answer(struct cache_entry *out, struct layer_report *report, struct builder_answer *answer,
		       const struct order *order, struct error *err)
{
	report->ran = answer->ran;
	report->result = outcome_take_result(&answer->outcome, order);
	report->proxy = TAKE(answer->proxy);
	/* Our own halt was not the cause, so someone sent the worker a signal. */
	if (answer->error_kind == ERROR_HALTED)
		return error_set(err, ERROR_FATAL, "set-up was stopped by a signal; try again");
	if (answer->error_kind)
		return error_set(err, (enum error_kind)answer->error_kind, "%s", answer->error);
	if (!cache_hold(out, answer->path))
		return error_errno(err, ERROR_FATAL, "cannot open the set-up layer %s", answer->path);
	return 0;
}

int layer_obtain(struct cache_entry *out, const char *path, const struct sandbox_options *options,
		 const struct layer_recipe *recipe, struct layer_report *report, struct error *err)
{
	struct seal seal = builder_seal(options->kind);
	double now = clock_seconds();
	AUTO(wait_release)
	struct wait wait = {options, recipe->title, recipe->has_started, now, now + FIRST_REPORT_SECONDS};

	for (;;) {
		AUTO_BUILDER_REQUEST request = {0};
		AUTO_BUILDER_ANSWER answer = {0};

		if (await_other_builder(&wait, path, err) < 0)
			return -1;
		if (seal_hold(out, path, &seal))
			return 0;
		if (make_request(&request, path, options, recipe, err) < 0 ||
		    run_builder(&answer, &wait, &request, err) < 0)
			return -1;
		if (!answer.is_taken)
			return take_answer(out, report, &answer, &request.order, err);
	}
}
