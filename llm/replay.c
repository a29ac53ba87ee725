#include "llm/replay.h"

#include "util/file.h"
#include "util/format.h"
#include "util/parallel.h"
#include "util/text.h"

#define TRAIL_LIMIT (256 * MIB)

static int check_start(struct span line, const char *path, struct error *err)
{
	AUTO_JSON *event = NULL;

	if (json_parse(&event, line, err) < 0 || !streq(json_text(event, "type"), "start") ||
	    json_int(event, "format", 0) < 1)
		return error_set(
			err, ERROR_INPUT,
			"%s does not begin with a \"start\" event; --replay takes a run's events.jsonl",
			path);
	return format_check(event, TRAIL_FORMAT, path, err);
}

static int read_replies(struct replay *replay, struct span rest, struct error *err)
{
	struct span line;

	for (size_t number = 2; span_next_line(&rest, &line); number++) {
		AUTO_JSON *event = NULL;

		if (!span_has(line, span_of("\"reply\"")) && !span_has(line, span_of("\"claims\"")))
			continue;
		/* A killed run leaves half a last line. Skipping any other would shift the turns. */
		if (json_parse(&event, line, err) < 0 && span_trim(rest).len)
			return error_set(err, ERROR_INPUT, "%s is damaged: line %zu is %s", replay->path,
					 number, err->message);
		replay->lists_challenged |= streq(json_text(event, "type"), "claims");
		if (streq(json_text(event, "type"), "reply"))
			json_add(replay->replies, NULL, TAKE(event));
	}
	return 0;
}

int replay_load(struct replay *out, const char *path, struct error *err)
{
	AUTO_BUF saved = {0};
	AUTO_BUF text = {0};
	struct span first = span_of("");

	*out = (struct replay){PTHREAD_MUTEX_INITIALIZER, path, cJSON_CreateArray()};
	if (file_read(&saved, path, TRAIL_LIMIT, err) < 0 || text_decode(&text, buf_span(&saved), err) < 0)
		return error_set(err, ERROR_INPUT, "cannot replay: %s", err->message);
	struct span rest = buf_span(&text);

	span_next_line(&rest, &first);
	return check_start(first, path, err) < 0 ? -1 : read_replies(out, rest, err);
}

void replay_release(struct replay *replay)
{
	json_release(&replay->replies);
}

int replay_next(struct replay *replay, const char *conversation, cJSON **out, struct error *err)
{
	LOCKED(&replay->mutex);
	cJSON *reply;

	cJSON_ArrayForEach(reply, replay->replies) {
		if (streq(json_text(reply, "conversation"), conversation)) {
			*out = cJSON_DetachItemViaPointer(replay->replies, reply);
			return 0;
		}
	}
	return error_set(err, ERROR_FATAL,
			 "the replay ran out: %s has no more replies for the conversation '%s'; "
			 "replay a finished review of the same change",
			 replay->path, conversation);
}
