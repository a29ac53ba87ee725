/* llm/llm.c: one turn: the cap, the attempts and the waits between them, and the events that tell of it. */
#include "llm/llm.h"

#include "llm/budget.h"
#include "llm/exchange.h"
#include "llm/replay.h"
#include "llm/request.h"
#include "llm/response.h"
#include "util/hash.h"
#include "util/parallel.h"

/* A server that asks for a longer wait is down, as far as someone who is pushing can tell. */
#define LONGEST_WAIT 120

struct llm {
	struct llm_options options;
	struct endpoint endpoint;
	struct budget budget;
	struct replay replay;
	struct digest session;
	atomic_bool warned;
	pthread_mutex_t model_mutex;
	struct model model;
	bool model_settled;
};

/* What the attempts at one reply share. */
struct turn {
	struct llm *llm;
	struct conversation *conversation;
	struct model model;
	double reserve;
	int attempt;
};

int llm_open(struct llm **out, const struct llm_options *options, struct error *err)
{
	AUTO_LLM *llm = xalloc(1, sizeof(*llm));

	llm->options = *options;
	llm->session = digest_random();
	pthread_mutex_init(&llm->model_mutex, NULL);
	budget_start(&llm->budget, options->max_cost);
	if (!(options->max_cost >= 0))
		return error_set(err, ERROR_INPUT, "--max-cost (assay.maxCost) must be 0 or more");
	if (request_check_effort(options->effort, err) < 0 ||
	    endpoint_open(&llm->endpoint, options, err) < 0 ||
	    (options->replay && replay_load(&llm->replay, options->replay, err) < 0))
		return -1;
	*out = TAKE(llm);
	return 0;
}

void llm_release(struct llm **llm)
{
	if (!*llm)
		return;
	endpoint_release(&(*llm)->endpoint);
	budget_release(&(*llm)->budget);
	replay_release(&(*llm)->replay);
	pthread_mutex_destroy(&(*llm)->model_mutex);
	free(TAKE(*llm));
}

struct usage llm_usage(struct llm *llm)
{
	return budget_usage(&llm->budget);
}

/* A catalogue that cannot be had is no failure: the bills will show the price. */
static void consult_catalogue(struct llm *llm)
{
	AUTO_HTTP_RESPONSE http = {0};
	AUTO_JSON *catalogue = NULL;
	struct error ignored;

	if (endpoint_get(&llm->endpoint, "models", llm->options.halt, &http, &ignored) < 0 ||
	    json_parse(&catalogue, buf_span(&http.body), &ignored) < 0)
		return;
	const cJSON *entry = model_find(catalogue, llm->options.model);

	if (entry)
		llm->model = model_from_entry(entry);
}

static struct model settle_model(struct llm *llm)
{
	LOCKED(&llm->model_mutex);

	if (llm->model_settled)
		return llm->model;
	llm->model = model_built_in(llm->options.model);
	if (!llm->model.priced && llm->endpoint.dialect == DIALECT_OPENROUTER && !llm->options.replay)
		consult_catalogue(llm);
	if (llm->model.priced)
		budget_set_prices(&llm->budget, &llm->model.prices);
	llm->model_settled = true;
	return llm->model;
}

double llm_estimate(struct llm *llm, size_t input_bytes, long output_tokens)
{
	settle_model(llm);
	return budget_worst_case(&llm->budget, budget_tokens(input_bytes), output_tokens);
}

static cJSON *event_start(const struct turn *turn)
{
	cJSON *fields = cJSON_CreateObject();

	json_add_text(fields, "conversation", turn->conversation->name);
	json_add_number(fields, "attempt", turn->attempt);
	return fields;
}

static void event_log(const struct turn *turn, const char *type, cJSON *fields)
{
	const struct llm_options *options = &turn->llm->options;

	if (options->log)
		options->log(options->log_context, type, fields);
	else
		cJSON_Delete(fields);
}

static void event_add_outcome(cJSON *fields, const cJSON *response, const struct usage *used)
{
	static const char *const members[] = {"id",	"model", "status", "incomplete_details",
					      "output", "usage"};

	for (size_t i = 0; i < COUNT(members); i++)
		if (json_get(response, members[i]))
			json_add(fields, members[i], cJSON_Duplicate(json_get(response, members[i]), true));
	json_add_number(fields, "cost", used->cost);
	json_add_bool(fields, "cost_estimated", used->cost_estimated);
}

static void prepare_body(struct buf *body, const struct turn *turn, long max_output_tokens)
{
	const struct llm *llm = turn->llm;
	struct llm_request request = {&llm->options,	  &llm->endpoint,   &turn->model,
				      turn->conversation, llm->session.hex, max_output_tokens};
	AUTO_JSON *settings = request_settings(&request);
	cJSON *fields = event_start(turn);

	json_add(fields, "body", conversation_news(turn->conversation, settings));
	event_log(turn, "request", fields);
	request_print(body, settings, turn->conversation);
}

/* A refusal or a cut prompt is logged as the reply that it is, so that a replay ends as the review did. */
static int take_response(const struct turn *turn, const cJSON *response, const struct usage *used,
			 struct reply *out, struct error *err)
{
	int result = response_check_prompt(response, conversation_text_bytes(turn->conversation), err);

	if (result == 0)
		result = response_read(out, response, err);
	if (result < 0 && err->kind == ERROR_TRANSIENT)
		return -1;
	cJSON *fields = event_start(turn);

	event_add_outcome(fields, response, used);
	event_log(turn, "reply", fields);
	if (result == 0 && !out->cut_off)
		conversation_extend(turn->conversation, json_get(response, "output"), used);
	return result;
}

static struct hold plan_hold(const struct turn *turn)
{
	const struct model *model = &turn->model;
	long input = conversation_tokens(turn->conversation);
	long output = (long)turn->llm->endpoint.max_output_tokens;

	if (model->max_output_tokens > 0)
		output = MIN(output, model->max_output_tokens);
	if (model->context_tokens > 0) /* the output's allowance counts towards it, used or not */
		output = MIN(output, MAX(model->context_tokens - input, BUDGET_LEAST_OUTPUT));
	return (struct hold){.input_tokens = input, .output_tokens = output};
}

static struct usage charge(struct llm *llm, const struct hold *hold, const struct exchange *exchange)
{
	struct usage used = response_usage(exchange->response);
	struct usage guess = {.input_tokens = hold->input_tokens,
			      .output_tokens =
				      MIN(budget_tokens(exchange->output_bytes), hold->output_tokens)};

	if (isnan(used.cost) && !exchange->model_ran && !used.input_tokens)
		used.cost = 0;
	budget_settle(&llm->budget, hold, &used, &guess);
	if (isnan(used.cost) && exchange->response && !atomic_exchange(&llm->warned, true))
		observer_notice(llm->options.observer,
				"the cost cap could not be enforced: the server reports no cost, "
				"and the price of %s is unknown",
				llm->options.model);
	return used;
}

static int attempt(const struct turn *turn, struct reply *out, struct failure *failure)
{
	struct llm *llm = turn->llm;
	struct hold hold = plan_hold(turn);
	AUTO_BUF body = {0};
	AUTO_EXCHANGE exchange = {0};

	if (halt_check(llm->options.halt, &failure->error) < 0 ||
	    budget_hold(&llm->budget, &hold, turn->reserve, llm->options.halt, &failure->error) < 0)
		return -1;
	prepare_body(&body, turn, hold.output_tokens);
	int result = exchange_run(&exchange, &llm->endpoint, buf_span(&body), llm->options.halt);
	struct usage used = charge(llm, &hold, &exchange);

	*failure = exchange.failure;
	if (result == 0) {
		if (llm->endpoint.dialect == DIALECT_LOCAL)
			response_mark_if_cut(exchange.response, hold.output_tokens);
		result = take_response(turn, exchange.response, &used, out, &failure->error);
		if (result == 0 || failure->error.kind != ERROR_TRANSIENT)
			return result;
		failure->attempts = FAILURE_MOST_ATTEMPTS;
	}
	cJSON *fields = event_start(turn);

	json_add_number(fields, "http_status", exchange.http_status);
	json_add_text(fields, "message", failure->error.message);
	event_add_outcome(fields, exchange.response, &used);
	event_log(turn, "failure", fields);
	return -1;
}

/* From half the doubled step to all of it, so that reviews that failed together do not retry together. */
static double backoff(const struct turn *turn)
{
	struct digest random = digest_random();
	double jitter = (double)strtol(random.hex + 28, NULL, 16) / 0xffff;

	return ldexp(turn->llm->endpoint.backoff_seconds, turn->attempt - 1) * (1 + jitter) / 2;
}

static int wait_to_retry(const struct turn *turn, const struct failure *failure, struct error *err)
{
	const struct llm_options *options = &turn->llm->options;
	double wait = fmax(backoff(turn), failure->retry_after);

	*err = failure->error;
	if (turn->attempt >= failure->attempts) {
		if (failure->attempts > 1)
			error_format(err, err->kind, "after %d attempts, %s", turn->attempt, err->message);
		return -1;
	}
	if (failure->retry_after > LONGEST_WAIT)
		return error_set(err, err->kind, "%s (it asks for a wait of %.0f s)", err->message, wait);
	if (wait >= halt_seconds_left(options->halt))
		return error_set(err, err->kind, "%s (a retry in %.0f s would pass the deadline)",
				 err->message, ceil(wait));
	observer_progress(options->observer, "retrying in %.0f s: %s", ceil(wait), err->message);
	return halt_sleep(options->halt, wait, err);
}

static int play(const struct turn *turn, struct reply *out, struct error *err)
{
	struct llm *llm = turn->llm;
	AUTO_JSON *response = NULL;
	AUTO_BUF unsent = {0};

	if (halt_check(llm->options.halt, err) < 0 ||
	    replay_next(&llm->replay, turn->conversation->name, &response, err) < 0)
		return -1;
	struct usage used = response_usage(response);

	prepare_body(&unsent, turn, plan_hold(turn).output_tokens);
	used.cost = 0;
	budget_settle(&llm->budget, NULL, &used, &used);
	return take_response(turn, response, &used, out, err);
}

int llm_ask(struct llm *llm, struct conversation *conversation, double reserve, struct reply *out,
	    struct error *err)
{
	struct turn turn = {llm, conversation, settle_model(llm), reserve, 1};

	if (llm->options.replay)
		return play(&turn, out, err);
	for (;; turn.attempt++) {
		struct failure failure = {.attempts = 1};

		if (attempt(&turn, out, &failure) == 0)
			return 0;
		/* Reasoning is signed by its provider, and a conversation can move to another. */
		if (failure.bad_reasoning && conversation_forget_reasoning(conversation))
			continue;
		/* llama.cpp cannot put a call into its prompt unless the arguments parse. */
		if (failure.bad_arguments && conversation_mend_arguments(conversation))
			continue;
		if (wait_to_retry(&turn, &failure, err) < 0)
			return -1;
	}
}

bool llm_replays_late_challenge(const struct llm *llm)
{
	return llm->options.replay && !llm->replay.lists_challenged;
}
