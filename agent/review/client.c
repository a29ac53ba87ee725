#include "agent/review/client.h"

struct llm_options client_options(const struct settings *settings, const struct halt *halt)
{
	return (struct llm_options){
		.base_url = settings->base_url,
		.model = settings->model,
		.dialect = settings->dialect,
		.key_header = settings->key_header,
		.price = settings->price,
		.effort = settings->effort,
		.max_cost = settings->max_cost,
		.halt = halt,
	};
}

static void log_event(void *trail, const char *type, cJSON *fields)
{
	trail_log(trail, type, fields);
}

struct llm_options client_options_in(const struct session *session, const struct halt *halt)
{
	struct llm_options options = client_options(session->request->settings, halt);

	options.replay = session->request->settings->replay;
	options.observer = &session->observer;
	options.log = log_event;
	options.log_context = session->trail;
	return options;
}
