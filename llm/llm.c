/* llm/llm.c: one turn: the cap, the attempts and the waits between them, and the events that tell of it. */
#include "llm/llm.h"

#include "llm/budget.h"
#include "llm/exchange.h"
#include "llm/replay.h"
#include "llm/request.h"
#include "llm/transcript.h"
#include "util/hash.h"
#include "util/parallel.h"

/* A server that asks for a longer wait is down, as far as someone who is pushing can tell. */
#define LONGEST_WAIT 120

/*
 * What a model of unknown price is taken to cost, for the cap alone. A provider certainly charges, and may
 * charge much. Any other server may be free, so only the least that a hosted model costs is held against it.
 */
static const struct rates dear_rates = {5, 25, 0.5, 6.25}, cheap_rates = {0.1, 0.5, 0.01, 0.125};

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
	unsigned concessions; /* that this server has needed. `model_mutex` guards them too */
};

/* What the attempts at one reply share. */
struct turn {
	struct llm *llm;
	struct conversation *conversation;
	struct model model;
	unsigned concessions;
	double reserve;
	long output_limit;   /* of the latest attempt */
	long output_ceiling; /* 0 until the server refuses a limit */
	bool context_stated; /* by such a refusal */
	int attempt, waits;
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
	    model_set_price(&(struct model){0}, options->price, err) < 0 ||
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
	AUTO_FREE char *url = endpoint_locate(&llm->endpoint, "models");
	struct error ignored;

	if (endpoint_fetch(&llm->endpoint, url, NULL, llm->options.halt, &http, &ignored) < 0 ||
	    json_parse(&catalogue, buf_span(&http.body), &ignored) < 0)
		return;
	const cJSON *entry = model_find(catalogue, llm->options.model);

	if (entry)
		llm->model = model_from_entry(entry);
}

/* Returns what is known of the model, and gives the concessions that its server is known to need. */
static struct model settle_model(struct llm *llm, unsigned *concessions)
{
	LOCKED(&llm->model_mutex);
	const struct endpoint *endpoint = &llm->endpoint;
	bool is_routed = endpoint->vendor == VENDOR_OPENROUTER;

	*concessions = llm->concessions;
	if (llm->model_settled)
		return llm->model;
	llm->model = model_built_in(llm->options.model);
	if (!llm->model.priced && is_routed && !llm->options.replay)
		consult_catalogue(llm);
	model_set_price(&llm->model, llm->options.price, &(struct error){0});
	if (llm->model.priced)
		budget_set_prices(&llm->budget, &llm->model.prices);
	else if (endpoint->provider && !is_routed && !llm->options.replay)
		budget_assume_prices(&llm->budget, &dear_rates);
	llm->model_settled = true;
	return llm->model;
}

/* What got a request through is kept, so that no later one is lost to the same refusal. */
static void remember(const struct turn *turn)
{
	struct llm *llm = turn->llm;
	LOCKED(&llm->model_mutex);

	llm->concessions |= turn->concessions;
	if (turn->context_stated)
		llm->model.context_tokens = turn->model.context_tokens;
	else if (turn->output_ceiling)
		llm->model.max_output_tokens = turn->output_ceiling;
}

double llm_estimate(struct llm *llm, size_t input_bytes, long output_tokens)
{
	settle_model(llm, &(unsigned){0});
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

/* `response` may be NULL. */
static cJSON *event_of_outcome(const struct turn *turn, const cJSON *response, const struct answer *answer,
			       const struct usage *charged)
{
	cJSON *fields = event_start(turn);

	if (response)
		transcript_add_answer(fields, turn->llm->endpoint.protocol, response, answer);
	json_add_number(fields, "cost", charged->cost);
	json_add_bool(fields, "cost_estimated", charged->cost_estimated);
	return fields;
}

static void print_body(struct buf *body, const struct turn *turn, unsigned concessions)
{
	const struct llm *llm = turn->llm;

	request_print(body,
		      &(struct llm_request){&llm->options, &llm->endpoint, &turn->model, turn->conversation,
					    llm->session.hex, turn->output_limit, concessions});
}

static void prepare_body(struct buf *body, const struct turn *turn)
{
	cJSON *fields = event_start(turn);

	print_body(body, turn, turn->concessions);
	json_add(fields, "body",
		 transcript_request(turn->conversation, turn->llm->endpoint.protocol, buf_span(body)));
	event_log(turn, "request", fields);
}

/* A replay's prompt is not the one that was counted, so it goes by what was found then. */
static int check_prompt(const struct turn *turn, const cJSON *response, const struct answer *answer,
			struct error *err)
{
	const struct llm *llm = turn->llm;
	const char *recorded = json_text(response, "prompt_cut");

	if (llm->options.replay)
		return recorded ? error_set(err, ERROR_FATAL, "%s", recorded) : 0;
	return conversation_check_count(turn->conversation, &answer->usage,
					endpoint_may_be_local(&llm->endpoint), err);
}

/* A refusal or a cut prompt is logged as the reply that it is, so that a replay ends as the review did. */
static int take_answer(const struct turn *turn, const cJSON *response, struct answer *answer,
		       const struct usage *charged, struct reply *out, struct error *err)
{
	bool is_prompt_cut = check_prompt(turn, response, answer, err) < 0;
	int result = is_prompt_cut ? -1 : answer_check(answer, err);

	if (result < 0 && err->kind == ERROR_TRANSIENT)
		return -1;
	dialogue_name_calls(&answer->output, &turn->conversation->history);
	cJSON *fields = event_of_outcome(turn, response, answer, charged);

	if (is_prompt_cut)
		json_add_text(fields, "prompt_cut", err->message);
	event_log(turn, "reply", fields);
	if (result < 0)
		return -1;
	conversation_take(turn->conversation, answer);
	answer_to_reply(out, answer);
	return 0;
}

static struct hold plan_hold(const struct turn *turn)
{
	const struct model *model = &turn->model;
	long input = conversation_tokens(turn->conversation);
	long output = (long)turn->llm->endpoint.max_output_tokens;

	if (model->max_output_tokens > 0)
		output = MIN(output, model->max_output_tokens);
	if (turn->output_ceiling)
		output = MIN(output, turn->output_ceiling);
	if (model->context_tokens > 0) /* the output's allowance counts towards it, used or not */
		output = MIN(output, MAX(model->context_tokens - input, BUDGET_LEAST_OUTPUT));
	return (struct hold){.input_tokens = input, .output_tokens = output};
}

static void warn_of_unknown_price(struct llm *llm)
{
	const struct rates *assumed = llm->endpoint.provider ? &dear_rates : &cheap_rates;

	budget_assume_prices(&llm->budget, assumed);
	observer_notice(
		llm->options.observer,
		"the cost cap could not be enforced exactly: the server reports no cost, and the price of %s "
		"is unknown, so $%g in and $%g out is assumed; give it as --price IN,OUT (0,0 if it is free)",
		llm->options.model, assumed->input, assumed->output);
}

static struct usage charge(struct llm *llm, const struct hold *hold, const struct exchange *exchange,
			   struct usage used)
{
	struct usage guess = {.input_tokens = hold->input_tokens,
			      .output_tokens =
				      MIN(budget_tokens(exchange->output_bytes), hold->output_tokens)};

	if (isnan(used.cost) && !exchange->model_ran && !used.input_tokens)
		used.cost = 0;
	budget_settle(&llm->budget, hold, &used, &guess);
	if (isnan(used.cost) && exchange->response && !atomic_exchange(&llm->warned, true))
		warn_of_unknown_price(llm);
	return used;
}

static int attempt(struct turn *turn, struct reply *out, struct failure *failure)
{
	struct llm *llm = turn->llm;
	struct hold hold = plan_hold(turn);
	AUTO_BUF body = {0};
	AUTO_EXCHANGE exchange = {0};
	AUTO_ANSWER answer = ANSWER_START;

	if (halt_check(llm->options.halt, &failure->error) < 0 ||
	    budget_hold(&llm->budget, &hold, turn->reserve, llm->options.halt, &failure->error) < 0)
		return -1;
	turn->output_limit = hold.output_tokens;
	prepare_body(&body, turn);
	int result = exchange_run(&exchange, &llm->endpoint, buf_span(&body), llm->options.halt);

	if (exchange.response)
		llm->endpoint.protocol->read_response(&answer, exchange.response);
	struct usage charged = charge(llm, &hold, &exchange, answer.usage);

	*failure = exchange.failure;
	if (result == 0) {
		/* llama.cpp and Ollama call such an answer complete. */
		if (llm->endpoint.vendor == VENDOR_OTHER && answer.usage.output_tokens >= hold.output_tokens)
			answer_end(&answer, ENDING_CUT_OFF, NULL);
		result = take_answer(turn, exchange.response, &answer, &charged, out, &failure->error);
		if (result == 0 || failure->error.kind != ERROR_TRANSIENT)
			return result;
		failure->attempts = FAILURE_MOST_ATTEMPTS;
	}
	cJSON *fields = event_of_outcome(turn, exchange.response, &answer, &charged);

	json_add_number(fields, "http_status", exchange.http_status);
	json_add_text(fields, "message", failure->error.message);
	event_log(turn, "failure", fields);
	return -1;
}

/* vLLM counts the limit against the context, and many models cannot write as much as the default. */
static bool ask_for_less(struct turn *turn, const struct failure *failure)
{
	if (!failure->wants_less_output || turn->output_limit <= BUDGET_LEAST_OUTPUT)
		return false;
	turn->context_stated = failure->context_tokens;
	if (turn->context_stated)
		turn->model.context_tokens = failure->context_tokens;
	turn->output_ceiling = MAX(turn->output_limit / 2, BUDGET_LEAST_OUTPUT);
	return true;
}

/* Makes the first of the concessions that would change the request. */
static bool concede(struct turn *turn, unsigned candidates)
{
	AUTO_BUF refused = {0};

	print_body(&refused, turn, turn->concessions);
	for (unsigned concession = 1; concession <= candidates; concession <<= 1) {
		AUTO_BUF plainer = {0};

		print_body(&plainer, turn, turn->concessions | (candidates & concession));
		if (!span_equal(buf_span(&plainer), buf_span(&refused))) {
			turn->concessions |= concession;
			return true;
		}
	}
	return false;
}

/* From half the doubled step to all of it, so that reviews that failed together do not retry together. */
static double backoff(const struct turn *turn)
{
	struct digest random = digest_random();
	double jitter = (double)strtol(random.hex + 28, NULL, 16) / 0xffff;

	return ldexp(turn->llm->endpoint.backoff_seconds, turn->waits) * (1 + jitter) / 2;
}

static int wait_to_retry(const struct turn *turn, const struct failure *failure, struct error *err)
{
	const struct llm_options *options = &turn->llm->options;
	double wait = fmax(backoff(turn), failure->retry_after);

	*err = failure->error;
	if (turn->waits + 1 >= failure->attempts) {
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

static int play(struct turn *turn, struct reply *out, struct error *err)
{
	struct llm *llm = turn->llm;
	AUTO_JSON *response = NULL;
	AUTO_BUF unsent = {0};
	AUTO_ANSWER answer = ANSWER_START;

	if (halt_check(llm->options.halt, err) < 0 ||
	    replay_next(&llm->replay, turn->conversation->name, &response, err) < 0)
		return -1;
	turn->output_limit = plan_hold(turn).output_tokens;
	prepare_body(&unsent, turn);
	llm->endpoint.protocol->read_response(&answer, response);
	answer.usage.cost = 0;
	budget_settle(&llm->budget, NULL, &answer.usage, &answer.usage);
	return take_answer(turn, response, &answer, &answer.usage, out, err);
}

int llm_ask(struct llm *llm, struct conversation *conversation, double reserve, struct reply *out,
	    struct error *err)
{
	struct turn turn = {llm, conversation, .reserve = reserve, .attempt = 1};

	turn.model = settle_model(llm, &turn.concessions);
	if (llm->options.replay)
		return play(&turn, out, err);
	for (;; turn.attempt++) {
		struct failure failure = {.attempts = 1};

		if (attempt(&turn, out, &failure) == 0) {
			remember(&turn);
			return 0;
		}
		if (ask_for_less(&turn, &failure) ||
		    (failure.concessions && concede(&turn, failure.concessions)))
			continue;
		if (wait_to_retry(&turn, &failure, err) < 0)
			return -1;
		turn.waits++;
	}
}

bool llm_replays_late_challenge(const struct llm *llm)
{
	return llm->options.replay && !llm->replay.lists_challenged;
}
