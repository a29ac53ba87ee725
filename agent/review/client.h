/* agent/review/client.h: the user's settings, as the model's client takes them. Each result borrows. */
#pragma once

#include "agent/review/session.h"
#include "llm/llm.h"

struct llm_options client_options(const struct settings *settings, const struct halt *halt);

/* The same for a session, whose observer and trail hear from the client. */
struct llm_options client_options_in(const struct session *session, const struct halt *halt);
