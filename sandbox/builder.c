#include "sandbox/builder.h"

#include "sandbox/frame.h"
#include "sandbox/image/image.h"
#include "sandbox/kind.h"
#include "sandbox/setup.h"
#include "util/file.h"
#include "util/redact.h"
#include "util/text.h"
#include "util/worker.h"

struct builder {
	struct builder_request request;
	struct builder_answer answer;
	struct sandbox_options options;
	ARRAY(struct cache_entry) trees;
	struct image image;
	bool has_started;
};

void builder_request_release(struct builder_request *request)
{
	free(request->path);
	free(request->store);
	free(request->image);
	free(request->image_in_engine);
	strvec_release(&request->mounts);
	strvec_release(&request->hosts);
	order_release(&request->order);
}

void builder_answer_release(struct builder_answer *answer)
{
	free(answer->error);
	free(answer->path);
	strvec_release(&answer->proxy.refused);
	outcome_release(&answer->outcome);
}

bool wire_builder_request(struct wire *wire, struct builder_request *request)
{
	wire_text(wire, &request->path);
	wire_number(wire, &request->kind);
	wire_flag(wire, &request->spill);
	wire_limits(wire, &request->limits);
	wire_text(wire, &request->store);
	wire_text(wire, &request->image);
	wire_text(wire, &request->image_in_engine);
	wire_strings(wire, &request->mounts);
	wire_strings(wire, &request->hosts);
	return wire_order(wire, &request->order);
}

bool wire_builder_answer(struct wire *wire, struct builder_answer *answer)
{
	wire_flag(wire, &answer->is_taken);
	wire_number(wire, &answer->error_kind);
	wire_text(wire, &answer->error);
	wire_text(wire, &answer->path);
	wire_flag(wire, &answer->ran);
	wire_flag(wire, &answer->proxy.network_failed);
	wire_strings(wire, &answer->proxy.refused);
	return wire_outcome(wire, &answer->outcome);
}

struct seal builder_seal(enum sandbox_kind kind)
{
	return (struct seal){"seal", sandbox_type_of(kind)->layer_form};
}

/* The write fails once the worker has been let go, and then nobody needs the message. */
static void tell(enum frame_type type, struct span payload)
{
	AUTO_BUF bytes = {0};

	frame_put(&bytes, (struct frame){type, 0, payload});
	fd_write_all(STDOUT_FILENO, buf_span(&bytes));
}

static void pass_report_on(void *context, enum report_kind kind, const char *text)
{
	(void)context;
	tell(kind == REPORT_NOTICE ? FRAME_NOTICE : FRAME_PROGRESS, span_of(text));
}

/* A secret may have several lines, and so each of them is hidden by itself. */
static void pass_line_on(void *context, struct span line)
{
	struct builder *builder = context;
	AUTO_BUF plain = {0};

	if (!builder->has_started)
		tell(FRAME_STARTED, span_of(""));
	builder->has_started = true;
	text_strip_escapes(&plain, line);
	EACH(secret, &builder->request.order.secrets)
		for (struct span rest = span_of(*secret), part; span_next_line(&rest, &part);)
			if (span_trim(part).len)
				redact_value(&plain, span_trim(part));
	if (span_trim(buf_span(&plain)).len)
		tell(FRAME_PROGRESS, span_trim(buf_span(&plain)));
}

/* The process that made them may end first, and then nothing else would keep them from a trim. */
static int hold_inputs(struct builder *builder, struct error *err)
{
	const struct builder_request *request = &builder->request;

	if (*request->image) {
		if (image_hold(&builder->image, request->image, request->image_in_engine, err) < 0)
			return -1;
		builder->options.image = &builder->image;
	}
	EACH(folder, &builder->request.order.folders) {
		AUTO_FREE char *path = xformat("%s/%s", builder->request.store, *folder);

		if (!cache_hold(PUSH(&builder->trees), path))
			return error_errno(err, ERROR_FATAL, "cannot open %s", path);
	}
	return 0;
}

static int run_command(void *context, const char *draft, struct error *err)
{
	struct builder *builder = context;
	struct order *order = &builder->request.order;
	struct outcome *outcome = &builder->answer.outcome;
	AUTO_SANDBOX *sandbox = NULL;

	if (hold_inputs(builder, err) < 0 || sandbox_start_setup(&sandbox, &builder->options, draft, err) < 0)
		return -1;
	tell(FRAME_PROGRESS, span_of("")); /* what was said of starting the sandbox is over */
	order->timeout_ms *= (size_t)sandbox_slowness(sandbox);
	struct proxy *proxy = proxy_start(sandbox_relay(sandbox), strvec_strings(&builder->request.hosts),
					  &builder->answer.proxy);
	int submitted =
		sandbox_submit(sandbox, order, &(struct listener){pass_line_on, builder}, outcome, err);

	proxy_stop(proxy);
	if (submitted < 0)
		return -1;
	builder->answer.ran = true;
	EACH(secret, &order->secrets)
		redact_value(&outcome->output, span_of(*secret));
	if (outcome->timed_out)
		return error_set(err, ERROR_COMMAND, "the set-up command did not finish in %.0f s",
				 (double)outcome->elapsed_us / 1e6);
	if (outcome->status)
		return error_set(err, ERROR_COMMAND, "the set-up command exited with status %zu",
				 outcome->status);
	return 0;
}

static void build(struct builder *builder)
{
	struct builder_answer *answer = &builder->answer;
	AUTO_CLOSE int claim = -1;
	AUTO_CACHE_ENTRY layer = {0};
	struct seal_recipe recipe = {
		.seal = builder_seal(builder->options.kind),
		.build = run_command,
		.context = builder,
		.halt = builder->options.halt,
	};
	struct error err;

	answer->is_taken = !cache_claim(&claim, builder->request.path);
	if (answer->is_taken)
		return;
	if (seal_obtain(&layer, NULL, builder->request.path, &recipe, &err) < 0) {
		answer->error_kind = err.kind;
		answer->error = xstrdup(err.message);
	}
	answer->path = xstrdup(layer.path);
}

static void builder_release(struct builder *builder)
{
	builder_request_release(&builder->request);
	builder_answer_release(&builder->answer);
	RELEASE_ALL(&builder->trees, cache_entry_release);
	image_release(&builder->image);
}

int builder_main(const struct halt *interruption)
{
	static struct halt halt;
	AUTO(builder_release) struct builder builder = {0};
	const struct builder_request *request = &builder.request;
	struct observer observer = {pass_report_on};
	AUTO_BUF input = {0};
	AUTO_BUF output = {0};

	halt.parent = interruption;
	if (worker_enter(&input, &halt, &(struct error){0}) < 0 ||
	    !wire_builder_request(&(struct wire){.in = buf_span(&input)}, &builder.request))
		return EXIT_FAILURE;
	builder.options = (struct sandbox_options){
		.kind = (enum sandbox_kind)request->kind,
		.store = request->store,
		.mounts = strvec_strings(&request->mounts),
		.halt = &halt,
		.observer = &observer,
		.limits = request->limits,
		.spill = request->spill,
	};
	build(&builder);
	wire_builder_answer(&(struct wire){.out = &output}, &builder.answer);
	tell(FRAME_DONE, buf_span(&output));
	return EXIT_SUCCESS;
}
