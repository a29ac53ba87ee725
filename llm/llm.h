/* llm/llm.h: a model's client, in any protocol, with a spending cap. Any thread may use one client. */
#pragma once

#include "util/halt.h"
#include "util/json.h"
#include "util/observer.h"
#include "util/usage.h"

#define LLM_DEFAULT_URL "https://openrouter.ai/api/v1"

/* Everything is borrowed, and must outlive the client. */
struct llm_options {
	const char *base_url, *model;
	const char *dialect; /* "openrouter", "openai", "local", "chat" or "messages"; NULL: from the URL */
	const char *key_header; /* the header for ASSAY_API_KEY; NULL: the protocol's own */
	const char *price;	/* "IN,OUT" in dollars per million tokens; NULL: the list price */
	const char *effort;	/* NULL: the client's choice */
	const char *replay;	/* an events.jsonl whose replies are played back; nothing is sent */
	double max_cost;	/* dollars, for all conversations together */
	const struct halt *halt;
	const struct observer *observer;
	/* Hears each "request", "reply" and "failure" as it happens, and takes `fields` over. */
	void (*log)(void *context, const char *type, cJSON *fields);
	void *log_context;
};

struct llm;

#define AUTO_LLM AUTO(llm_release) struct llm

/*
 * Sends nothing. Fails with ERROR_INPUT for bad options, and with ERROR_FATAL, naming the variable to set,
 * when the host needs a key and the environment has none.
 */
int llm_open(struct llm **out, const struct llm_options *options, struct error *err);
void llm_release(struct llm **llm);

struct usage llm_usage(struct llm *llm);

/* The dollars that a request of this size would cost at list prices, uncached; NAN if they are unknown. */
double llm_estimate(struct llm *llm, size_t input_bytes, long output_tokens);

/* A history that only grows, so that caches hit. What is added to it is redacted first. */
struct conversation;

#define AUTO_CONVERSATION AUTO(conversation_release) struct conversation

/* Whether it replays a recording whose challenge, if any, was asked only after the findings' tests. */
bool llm_replays_late_challenge(const struct llm *llm);

/*
 * `name` tells its replies from others' in a replay. `tools` is a JSON array of function tools, each with
 * "name", "description" and "parameters".
 */
struct conversation *conversation_start(const char *name, struct span instructions, struct span tools);
void conversation_release(struct conversation **conversation);
void conversation_say(struct conversation *conversation, struct span user_text);
void conversation_answer(struct conversation *conversation, const char *call_id, struct span output);

struct call {
	char *id; /* unique in its conversation, whatever the server gave */
	char *name, *arguments;
};

struct reply {
	char *text; /* never NULL */
	ARRAY(struct call) calls;
	bool cut_off; /* it ran out of output tokens: it has no calls, and the history did not take it */
};

#define AUTO_REPLY AUTO(reply_release) struct reply

void reply_release(struct reply *reply);

/*
 * Asks for the next turn, with retries, and appends its items to the history. The caller must answer every
 * call before asking again. No attempt is made that could leave less than `reserve` dollars under the cap.
 * A refusal, a prompt that the server cut, a spent budget and a dead API are errors that name the remedy.
 */
int llm_ask(struct llm *llm, struct conversation *conversation, double reserve, struct reply *out,
	    struct error *err);
