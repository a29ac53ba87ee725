#include "sandbox/container/courier.h"

#include "sandbox/duplex.h"
#include "sandbox/pack.h"
#include "sandbox/program.h"
#include "util/file.h"
#include "util/parallel.h"

#include <sys/socket.h>

#define PIECE_SECONDS 120 /* the first also waits for the container to start */

struct courier {
	struct duplex_end end;
	struct task carrying;
	const struct halt *halt;
	char *store, *draft;
	size_t room;
	pthread_mutex_t mutex; /* guards the rest, and is held while a folder is sent */
	size_t used;
	struct strvec sent; /* names in the store */
};

/*
 * The end of its input is what ends the container, and closing the channel tells the link. The client must be
 * able to write until it has gone.
 */
static void carry(void *context)
{
	struct duplex_end *end = context;

	duplex_run(end);
	shutdown(end->output, SHUT_WR);
	for (size_t i = 0; i < DUPLEX_SOCKETS; i++)
		close_indirect(&end->sockets[i]);
	fcntl(end->input, F_SETFL, 0);
	for (char unwanted[4 * KIB]; read(end->input, unwanted, sizeof(unwanted)) > 0;)
		continue;
}

struct courier *courier_start(struct launch *launch, const struct sandbox_options *options, size_t room)
{
	struct courier *courier = xalloc(1, sizeof(*courier));
	int stream[2] = {-1, -1};

	socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stream);
	*courier = (struct courier){
		.end = {stream[0],
			stream[0],
			{launch->handed.items[0], launch->handed.items[1]},
			guest_program()},
		.halt = options->halt,
		.store = xstrdup(options->store),
		.room = room,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
	};
	array_release(&launch->handed);
	launch_hand(launch, stream[1]);
	launch->is_client = true;
	task_start(&courier->carrying, carry, &courier->end);
	return courier;
}

void courier_release(struct courier **courier)
{
	AUTO_FREE struct courier *own = TAKE(*courier);

	if (!own)
		return;
	shutdown(own->end.input, SHUT_RDWR);
	task_wait(&own->carrying);
	close_indirect(&own->end.input);
	free(own->store);
	free(own->draft);
	strvec_release(&own->sent);
}

static int call(struct buf *reply, const struct courier *courier, struct link *link, enum frame_type type,
		struct span payload, struct error *err)
{
	return link_call(link, &(struct link_request){type, payload, PIECE_SECONDS, courier->halt}, reply,
			 err);
}

static int send_piece(struct courier *courier, struct link *link, const char *target, struct span piece,
		      struct error *err)
{
	AUTO_FREE char *root = xstrdup(target);
	AUTO_BUF request = {0};
	AUTO_BUF reply = {0};

	courier->used += piece.len;
	if (courier->used > courier->room)
		return error_set(
			err, ERROR_FATAL,
			"the trees, dependencies and mounted folders come to more than the %zu MiB that "
			"the container can hold; give the engine more memory, or mount less",
			courier->room / MIB);
	wire_text(&(struct wire){.out = &request}, &root);
	buf_add(&request, piece);
	return call(&reply, courier, link, FRAME_FILES, buf_span(&request), err);
}

static int send_files(struct courier *courier, struct link *link, const char *target, const char *source,
		      struct error *err)
{
	AUTO_PACK pack = pack_start(source);

	for (;;) {
		AUTO_BUF piece = {0};

		if (pack_next(&piece, &pack, err) < 0)
			return -1;
		if (!piece.len)
			return 0;
		if (send_piece(courier, link, target, buf_span(&piece), err) < 0)
			return -1;
	}
}

static int send_item(struct courier *courier, struct link *link, const struct view_item *item,
		     struct error *err)
{
	AUTO_BUF piece = {0};

	/* The container has the image already, and each tree is sent when a job first names it. */
	if (streq(item->path, GUEST_IMAGE) || streq(item->path, GUEST_STORE))
		return 0;
	if (item->kind == VIEW_HOST)
		return send_files(courier, link, item->path, item->source, err);
	pack_one(&piece, view_item_mode(item), span_of(item->source));
	return send_piece(courier, link, item->path, buf_span(&piece), err);
}

static int send_layer(struct courier *courier, struct link *link, const char *layer, size_t number,
		      struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" LAYER_PACK, layer);
	AUTO_FREE char *target = xformat(GUEST_LAYERS "/%zu", number);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_INBOX inbox = {0};
	struct frame frame;

	if (fd < 0)
		return error_errno(err, ERROR_FATAL, "cannot open the set-up layer %s", path);
	while (inbox_fill(&inbox, fd))
		while (inbox_next(&inbox, &frame) > 0)
			if (send_piece(courier, link, target, frame.payload, err) < 0)
				return -1;
	if (inbox.bytes.len)
		return error_set(err, ERROR_FATAL, "the set-up layer %s is damaged; remove it", layer);
	return 0;
}

int courier_send_plan(struct courier *courier, struct link *link, const struct boot_plan *plan,
		      struct error *err)
{
	EACH(item, &plan->view)
		if (send_item(courier, link, item, err) < 0)
			return -1;
	if (plan->layer_use == LAYER_BUILD) {
		courier->draft = xstrdup(plan->layers.items[0]);
		return 0;
	}
	for (size_t i = 0; i < plan->layers.len; i++)
		if (send_layer(courier, link, plan->layers.items[i], i, err) < 0)
			return -1;
	return 0;
}

int courier_send_folders(struct courier *courier, struct link *link, const struct strvec *folders,
			 struct error *err)
{
	LOCKED(&courier->mutex);

	EACH(folder, folders) {
		AUTO_FREE char *source = xformat("%s/%s", courier->store, *folder);
		AUTO_FREE char *target = xformat(GUEST_STORE "/%s", *folder);

		if (strvec_has(&courier->sent, *folder))
			continue;
		if (send_files(courier, link, target, source, err) < 0)
			return -1;
		strvec_push(&courier->sent, *folder);
	}
	return 0;
}

int courier_fetch_layer(struct courier *courier, struct link *link, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" LAYER_PACK, courier->draft);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	for (size_t total = 0; total <= courier->room;) {
		AUTO_BUF piece = {0};
		AUTO_BUF framed = {0};

		if (call(&piece, courier, link, FRAME_FETCH, span_of(""), err) < 0)
			return -1;
		if (!piece.len)
			return 0;
		frame_put(&framed, (struct frame){FRAME_FILES, 0, buf_span(&piece)});
		if (fd_write_all(fd, buf_span(&framed)) < 0)
			return error_errno(err, ERROR_FATAL, "cannot write the set-up layer %s", path);
		total += piece.len;
	}
	return error_set(
		err, ERROR_FATAL,
		"set-up installed more than the %zu MiB that the container can hold; give the engine "
		"more memory, or put the dependencies into the image",
		courier->room / MIB);
}
