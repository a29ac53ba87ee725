/* llm/response.h: what a final response object says. A "reply" event has the same members. */
#pragma once

#include "llm/llm.h"

/* The tokens and the bill of one request; the cost is NAN if none is reported. `response` may be NULL. */
struct usage response_usage(const cJSON *response);

/* Marks as incomplete a response that used all its tokens: llama.cpp and Ollama call it completed. */
void response_mark_if_cut(cJSON *response, long max_output_tokens);

/* Fills `out`. A refusal is an ERROR_FATAL, and a response that makes no sense an ERROR_TRANSIENT. */
int response_read(struct reply *out, const cJSON *response, struct error *err);

/* Fails if the server counted so few tokens that it must have dropped part of the prompt, as Ollama does. */
int response_check_prompt(const cJSON *response, size_t bytes_sent, struct error *err);
