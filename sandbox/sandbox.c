#include "sandbox/sandbox.h"

#include "sandbox/container/courier.h"
#include "sandbox/kind.h"
#include "sandbox/setup.h"
#include "sandbox/slots.h"
#include "sandbox/timezone.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define COMMAND_LIMIT (127 * KIB) /* the kernel passes no longer argument */
#define OUTPUT_LIMIT (64 * MIB)
#define LONGEST_TIMEOUT (7 * 24 * 3600.0)

/* How long past a job's own limit the guest may take to answer; and to save a layer. Both are native. */
#define GRACE_SECONDS 20
#define SAVE_LAYER_SECONDS 300

struct sandbox {
	struct boot boot;
	const struct halt *halt;
	struct slots slots;
	char *proven_file; /* may be NULL */
};

void sandbox_result_release(struct sandbox_result *result)
{
	free(result->touched);
	buf_release(&result->output);
	edits_release(&result->files);
	*result = (struct sandbox_result){0};
}

const char *sandbox_denial_words(unsigned denials)
{
	if (denials & DENIED_NETWORK)
		return "has no network";
	if (denials & DENIED_SERVICE)
		return "has no services of the host's";
	if (denials & DENIED_DISK)
		return "ran out of disk space";
	return denials & DENIED_CONTENT ? "has only ciphertext or an LFS pointer for a file that was read"
					: NULL;
}

bool status_is_unrunnable(int status)
{
	return status == 126 || status == 127;
}

/* An overlay refuses a folder that it has already, so a layer that is named twice is taken once. */
static int find_layers(struct strvec *out, const char *const *layers, struct error *err)
{
	for (const char *const *layer = layers; layer && *layer; layer++) {
		AUTO_FREE char *absolute = realpath(*layer, NULL);

		if (!absolute)
			return error_errno(err, ERROR_FATAL, "cannot open the set-up layer %s", *layer);
		if (!strvec_has(out, absolute))
			strvec_push(out, absolute);
	}
	if (out->len > SANDBOX_LAYERS)
		return error_set(err, ERROR_FATAL,
				 "%zu projects need a set-up of their own, and a sandbox holds at most %d; "
				 "review a smaller part of the change",
				 out->len, SANDBOX_LAYERS);
	return 0;
}

static char *proven_file_of(const struct sandbox_options *options)
{
	const struct sandbox_type *type = sandbox_type_of(options->kind);

	return type->proven_file ? type->proven_file(options) : NULL;
}

bool sandbox_is_proven(const struct sandbox_options *options)
{
	AUTO_FREE char *proven_file = proven_file_of(options);

	return proven_file && file_exists(proven_file);
}

static int start(struct sandbox **out, const struct sandbox_options *options, enum layer_use layer_use,
		 const char *const *paths, struct error *err)
{
	AUTO_VIEW view = {0};
	AUTO_STRVEC layers = {0};
	struct boot boot = {0};

	if (halt_check(options->halt, err) < 0 || sandbox_check(options->kind, err) < 0 ||
	    sandbox_check_image(options->kind, options->image, err) < 0 ||
	    find_layers(&layers, paths, err) < 0 || view_make(&view, options, err) < 0)
		return -1;
	struct boot_plan plan = {.options = options, .view = view, .layer_use = layer_use, .layers = layers};
	AUTO_FREE char *proven_file = proven_file_of(options);

	if (sandbox_type_of(options->kind)->boot(&boot, &plan, err) < 0) {
		if (proven_file && err->kind != ERROR_HALTED)
			unlink(proven_file);
		return -1;
	}
	*out = xalloc(1, sizeof(**out));
	**out = (struct sandbox){boot, options->halt, SLOTS_START(boot.slots + 1), TAKE(proven_file)};
	return 0;
}

int sandbox_start(struct sandbox **out, const struct sandbox_options *options, struct error *err)
{
	return start(out, options, LAYER_READ, options->layers, err);
}

int sandbox_start_setup(struct sandbox **out, const struct sandbox_options *options, const char *draft,
			struct error *err)
{
	return start(out, options, LAYER_BUILD, STRINGS(draft), err);
}

void sandbox_release(struct sandbox **sandbox)
{
	if (!*sandbox)
		return;
	boot_release(&(*sandbox)->boot);
	free((*sandbox)->proven_file);
	free(TAKE(*sandbox));
}

double sandbox_slowness(const struct sandbox *sandbox)
{
	return sandbox->boot.slowness;
}

size_t sandbox_build_room(const struct sandbox *sandbox)
{
	return config_build_room(&sandbox->boot.config);
}

int sandbox_relay(const struct sandbox *sandbox)
{
	return sandbox->boot.relay;
}

static int add_edits(struct edits *out, const struct edits *edits, struct error *err)
{
	if (!edits)
		return 0;
	EACH(edit, edits) {
		char *path = NULL;

		if (path_confine(&path, span_of(edit->path), err) < 0)
			return -1;
		*PUSH(out) = (struct edit){.path = path, .after = content_copy(&edit->after)};
	}
	return 0;
}

int order_make(struct order *out, const struct sandbox_job *job, struct error *err)
{
	if (strlen(job->command) > COMMAND_LIMIT)
		return error_set(err, ERROR_INPUT, "the command is longer than %zu KiB: put it in a file",
				 COMMAND_LIMIT / KIB);
	/* In a variable, the prelude shifts none of the line numbers in the shell's messages. */
	if (job->prelude) {
		strvec_pushf(&out->env, "ASSAY_PRELUDE=unset ASSAY_PRELUDE\n%s", job->prelude);
		buf_puts(&out->command, "eval \"$ASSAY_PRELUDE\"; ");
	}
	buf_puts(&out->command, job->command);
	strvec_push_all(&out->env,
			STRINGS("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
				("HOME=" SANDBOX_HOME), "USER=sandbox", "LANG=C.UTF-8"));
	if (timezone_variable())
		strvec_pushf(&out->env, "TZ=%s", timezone_variable());
	strvec_push_all(&out->env, job->env);
	strvec_push_all(&out->folders, job->folders);
	strvec_push_all(&out->watched, job->watched);
	strvec_push_all(&out->collect, job->collect);
	strvec_push_all(&out->placeholders, job->placeholders);
	strvec_sort(&out->placeholders);
	out->scratch = (unsigned)job->scratch;
	out->timeout_ms =
		(size_t)(1e3 * (job->timeout > 0 ? MIN(job->timeout, LONGEST_TIMEOUT) : LONGEST_TIMEOUT));
	out->output_limit = job->output_limit ? MIN(job->output_limit, OUTPUT_LIMIT) : MIB;
	out->backdates_decoy = job->backdates_decoy;
	strvec_push_all(&out->builds, job->builds);
	out->build = xstrdup(job->build.name);
	strvec_push_all(&out->outputs, job->build.outputs);
	strvec_push_all(&out->old_builds, job->build.discard);
	return add_edits(&out->edits, job->edits, err) < 0 ? -1 : add_edits(&out->decoy, job->decoy, err);
}

static int ask(struct sandbox *sandbox, struct order *order, const struct listener *listener,
	       const struct halt *cancel, struct buf *reply, struct error *err)
{
	bool is_setup = sandbox->boot.config.layer_use == LAYER_BUILD;
	double grace = (is_setup ? SAVE_LAYER_SECONDS : GRACE_SECONDS) * MIN(sandbox->boot.slowness, 4);
	AUTO_BUF request = {0};
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	order->now_ns = (size_t)now.tv_sec * 1000000000 + (size_t)now.tv_nsec;
	wire_order(&(struct wire){.out = &request}, order);
	if (request.len > FRAME_LIMIT)
		return error_set(err, ERROR_INPUT, "the files to write come to more than %zu MiB",
				 FRAME_LIMIT / MIB);
	if (halt_check(sandbox->halt, err) < 0)
		return -1;
	struct link_request call = {
		.type = FRAME_RUN,
		.payload = buf_span(&request),
		.seconds = (double)order->timeout_ms / 1e3 + grace,
		.halt = sandbox->halt,
		.listener = listener,
		.cancel = cancel,
	};

	return link_call(sandbox->boot.link, &call, reply, err);
}

static int submit(struct sandbox *sandbox, struct order *order, const struct listener *listener,
		  const struct halt *cancel, struct outcome *out, struct error *err)
{
	AUTO_BUF reply = {0};
	AUTO_OUTCOME outcome = {0};
	const struct boot *boot = &sandbox->boot;

	if ((boot->courier && courier_send_folders(boot->courier, boot->link, &order->folders, err) < 0) ||
	    ask(sandbox, order, listener, cancel, &reply, err) < 0)
		return -1;
	if (!wire_outcome(&(struct wire){.in = buf_span(&reply)}, &outcome) ||
	    !outcome_answers(&outcome, order))
		return link_abandon(boot->link, "sent nonsense, and was shut down", err);
	if (boot->courier && boot->config.layer_use == LAYER_BUILD && !outcome.status &&
	    courier_fetch_layer(boot->courier, boot->link, err) < 0)
		return -1;
	if (sandbox->proven_file && !outcome.status && !file_exists(sandbox->proven_file))
		file_write(sandbox->proven_file, span_of(""), 0644, &(struct error){0});
	*out = TAKE(outcome);
	return 0;
}

int sandbox_submit(struct sandbox *sandbox, struct order *order, const struct listener *listener,
		   struct outcome *out, struct error *err)
{
	return submit(sandbox, order, listener, NULL, out, err);
}

struct sandbox_result outcome_take_result(struct outcome *outcome, const struct order *order)
{
	return (struct sandbox_result){
		.status = (int)outcome->status,
		.timed_out = outcome->timed_out,
		.touched = outcome->touched ? xstrdup(order->watched.items[outcome->touched - 1]) : NULL,
		.output = TAKE(outcome->output),
		.seconds = (double)outcome->elapsed_us / 1e6,
		.denials = (unsigned)outcome->denials,
		.files = TAKE(outcome->files),
		.build_size = outcome->build_size,
	};
}

int sandbox_run(struct sandbox *sandbox, const struct sandbox_job *job, struct sandbox_result *out,
		struct error *err)
{
	AUTO_ORDER order = {0};
	AUTO_OUTCOME outcome = {0};

	/* The sandbox's own halt ends the jobs that hold the slots, so this wait need not look for it. */
	if (order_make(&order, job, err) < 0 || slots_take(&sandbox->slots, job->is_long, job->halt, err) < 0)
		return -1;
	int status = submit(sandbox, &order, NULL, job->halt, &outcome, err);

	slots_give_back(&sandbox->slots, job->is_long);
	if (status < 0 || halt_check(job->halt, err) < 0)
		return -1;
	*out = outcome_take_result(&outcome, &order);
	return 0;
}

int sandbox_try(struct sandbox *sandbox, struct error *err)
{
	struct sandbox_job job = {"true", .timeout = GRACE_SECONDS * sandbox->boot.slowness,
				  .output_limit = KIB};
	AUTO_SANDBOX_RESULT result = {0};
	AUTO_BUF words = {0};

	if (sandbox_run(sandbox, &job, &result, err) < 0)
		return -1;
	text_one_line(&words, span_trim(buf_span(&result.output)));
	if (result.status)
		return error_set(err, ERROR_FATAL,
				 "the sandbox cannot run bash, which exited with status %d: %s",
				 result.status, buf_text(&words));
	return 0;
}
