#include "llm/exchange.h"

#include "llm/stream.h"

/* Each token comes wrapped in an event of a few hundred bytes. */
#define STREAM_LIMIT (64 * MIB)

/* Fewer attempts where each takes minutes to fail, or where nothing listens at all. */
#define SLOW_ATTEMPTS 2
#define UNREACHED_ATTEMPTS 3

struct watch {
	struct stream stream;
	double stall_seconds, last_event;
	bool stalled;
};

void exchange_release(struct exchange *exchange)
{
	json_release(&exchange->response);
}

static void watch_release(struct watch *watch)
{
	stream_release(&watch->stream);
}

/* Keep-alives prove the connection and not the model, so only events put the stall off. */
static int receive(void *context, struct span bytes, struct error *err)
{
	struct watch *watch = context;
	size_t events = watch->stream.events;
	int verdict = stream_feed(&watch->stream, bytes, err);

	if (verdict || watch->stream.events > events)
		watch->last_event = clock_seconds();
	watch->stalled = clock_seconds() - watch->last_event > watch->stall_seconds;
	if (watch->stalled)
		return error_set(err, ERROR_TRANSIENT, "the stream stalled: the model sent nothing for %g s",
				 watch->stall_seconds);
	return verdict;
}

/* For a failure that the server did not explain. */
static void advise(struct failure *failure, const struct watch *watch, const struct http_response *http)
{
	struct error *err = &failure->error;
	const char *remedy = "try again later";

	failure->attempts = FAILURE_MOST_ATTEMPTS;
	if (watch->stalled || http->timed_out) {
		failure->attempts = SLOW_ATTEMPTS;
		remedy = watch->stalled ? "try again later, or raise ASSAY_STALL_SECONDS"
					: "try again later, or raise ASSAY_REQUEST_SECONDS";
	} else if (!http->reached || watch->stream.form == STREAM_PLAIN) {
		failure->attempts = UNREACHED_ATTEMPTS;
		remedy = "check the network, --base-url and --dialect";
	}
	if (err->kind != ERROR_TRANSIENT)
		failure->attempts = 1;
	else
		error_format(err, ERROR_TRANSIENT, "%s; %s", err->message, remedy);
}

int exchange_run(struct exchange *out, const struct endpoint *endpoint, struct span body,
		 const struct halt *halt)
{
	AUTO(watch_release)
	struct watch watch = {.stream.protocol = endpoint->protocol,
			      .stall_seconds = endpoint->stall_seconds,
			      .last_event = clock_seconds()};
	AUTO_HTTP_RESPONSE http = {0};
	AUTO_FREE char *url = endpoint_locate(endpoint, NULL);
	AUTO_STRVEC headers = {0};

	strvec_push_all(&headers, strvec_strings(&endpoint->headers));
	strvec_push(&headers, "Accept: text/event-stream, application/json");
	struct stream *stream = &watch.stream;
	struct http_request request = {
		.method = "POST",
		.url = url,
		.headers = strvec_strings(&headers),
		.body = body,
		.limit = STREAM_LIMIT,
		.timeout = endpoint->request_seconds,
		.halt = halt,
		.receive = receive,
		.context = &watch,
	};

	stream->prefer_finished_items = endpoint->vendor == VENDOR_OPENAI;
	int result = http_send(&http, &request, &out->failure.error);
	bool halted = result < 0 && out->failure.error.kind == ERROR_HALTED;

	if (result == 0 && http_succeeded(&http))
		result = stream_finish(stream, &out->failure.error);
	out->http_status = http.status;
	out->response = TAKE(stream->response);
	out->output_bytes = MAX(stream->output_bytes, stream->kept_bytes);
	out->model_ran = stream->failure
				 ? out->output_bytes > 0
				 : out->response || (http_succeeded(&http) && stream->form != STREAM_PLAIN);
	if (!halted && http.status >= 300)
		failure_from_http(&out->failure, &http, endpoint);
	else if (!halted && stream->failure)
		failure_from_json(&out->failure, stream->failure, http.status, endpoint);
	else if (result < 0)
		advise(&out->failure, &watch, &http);
	else
		return 0;
	return -1;
}
