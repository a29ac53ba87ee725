#include "agent/record/trail.h"

#include "util/file.h"
#include "util/halt.h"
#include "util/parallel.h"
#include "util/redact.h"

struct trail {
	int fd;
	double started;
	int problem; /* errno of the first failed write */
	pthread_mutex_t mutex;
};

int trail_open(struct trail **out, const char *folder, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" TRAIL_NAME, folder);

	unlink(path);
	int fd = file_lock(path, err);

	if (fd < 0)
		return -1;
	*out = xalloc(1, sizeof(**out));
	**out = (struct trail){.fd = fd, .started = clock_seconds(), .mutex = PTHREAD_MUTEX_INITIALIZER};
	return 0;
}

void trail_release(struct trail **trail)
{
	if (*trail)
		close((*trail)->fd);
	free(TAKE(*trail));
}

void trail_log(struct trail *trail, const char *type, cJSON *fields)
{
	AUTO_JSON *rest = fields;
	AUTO_JSON *event = cJSON_CreateObject();
	AUTO_BUF line = {0};

	if (!trail)
		return;
	json_add_text(event, "type", type);
	json_add_number(event, "seconds", round((clock_seconds() - trail->started) * 1000) / 1000);
	while (rest && rest->child) {
		cJSON *field = cJSON_DetachItemViaPointer(rest, rest->child);
		AUTO_FREE char *key = xstrdup(field->string);

		json_add(event, key, field);
	}
	redact_json(event);
	json_print(&line, event);
	buf_putc(&line, '\n');
	LOCKED(&trail->mutex);

	if (!trail->problem && fd_write_all(trail->fd, buf_span(&line)) < 0)
		trail->problem = errno;
}

int trail_check(struct trail *trail, struct error *err)
{
	if (!trail || !trail->problem)
		return 0;
	errno = trail->problem;
	return error_errno(err, ERROR_FATAL, "cannot write " TRAIL_NAME);
}
