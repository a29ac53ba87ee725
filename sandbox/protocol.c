#include "sandbox/protocol.h"

#include "util/path.h"

void config_release(struct config *config)
{
	strvec_release(&config->below_tmp);
	strvec_release(&config->whole);
	buf_release(&config->seed);
}

void order_release(struct order *order)
{
	buf_release(&order->command);
	strvec_release(&order->env);
	strvec_release(&order->folders);
	strvec_release(&order->watched);
	strvec_release(&order->collect);
	strvec_release(&order->placeholders);
	edits_release(&order->edits);
	edits_release(&order->decoy);
	strvec_release(&order->builds);
	replace(&order->build, NULL);
	strvec_release(&order->outputs);
	strvec_release(&order->old_builds);
	strvec_release(&order->keep);
	strvec_release(&order->discard);
	strvec_release(&order->secrets);
	strvec_release(&order->ports);
}

void outcome_release(struct outcome *outcome)
{
	buf_release(&outcome->output);
	edits_release(&outcome->files);
}

size_t config_build_room(const struct config *config)
{
	return config->limits.disk / 4;
}

char *collect_absolute(const char *name)
{
	if (*name == '/')
		return xstrdup(name);
	return xformat(SANDBOX_REPO "/%s", starts_with(name, "./") ? name + 2 : name);
}

const char *collect_name(const struct strvec *globs, const char *path)
{
	EACH(glob, globs) {
		AUTO_FREE char *absolute = collect_absolute(*glob);

		if (*path == '/' && path_matches(path + 1, absolute))
			return **glob == '/' ? path : path + MIN(strlen(SANDBOX_REPO "/"), strlen(path));
	}
	return NULL;
}

static void wire_files(struct wire *wire, struct edits *files)
{
	size_t count = files->len, bytes = 0;

	wire_number(wire, &count);
	wire->broken |= count > COLLECT_FILES;
	for (size_t i = 0; i < count && !wire->broken; i++) {
		struct edit *file = wire->out ? &files->items[i] : PUSH(files);

		wire_text(wire, &file->path);
		wire_bytes(wire, &file->after.bytes);
		file->after.exists = true;
		bytes += file->after.bytes.len;
		wire->broken |= bytes > COLLECT_BYTES || strlen(file->path) > COLLECT_PATH_BYTES;
	}
}

void wire_limits(struct wire *wire, struct sandbox_limits *limits)
{
	wire_number(wire, &limits->memory);
	wire_number(wire, &limits->disk);
	wire_number(wire, &limits->processes);
}

bool wire_config(struct wire *wire, struct config *config)
{
	wire_number(wire, &config->uid);
	wire_number(wire, &config->gid);
	wire_number(wire, &config->priority);
	wire_number(wire, &config->layer_use);
	wire_number(wire, &config->layer_count);
	wire_limits(wire, &config->limits);
	wire_strings(wire, &config->below_tmp);
	wire_strings(wire, &config->whole);
	wire_bytes(wire, &config->seed);
	return wire_is_spent(wire);
}

bool wire_order(struct wire *wire, struct order *order)
{
	wire_bytes(wire, &order->command);
	wire_strings(wire, &order->env);
	wire_strings(wire, &order->folders);
	wire_strings(wire, &order->watched);
	wire_strings(wire, &order->collect);
	wire_strings(wire, &order->placeholders);
	wire_edits(wire, &order->edits);
	wire_edits(wire, &order->decoy);
	wire_flag(wire, &order->backdates_decoy);
	wire_strings(wire, &order->builds);
	wire_text(wire, &order->build);
	wire_strings(wire, &order->outputs);
	wire_strings(wire, &order->old_builds);
	wire_number(wire, &order->scratch);
	wire_number(wire, &order->timeout_ms);
	wire_number(wire, &order->output_limit);
	wire_number(wire, &order->now_ns);
	wire_strings(wire, &order->keep);
	wire_strings(wire, &order->discard);
	wire_strings(wire, &order->secrets);
	wire_strings(wire, &order->ports);
	return wire_is_spent(wire);
}

bool wire_outcome(struct wire *wire, struct outcome *outcome)
{
	wire_number(wire, &outcome->status);
	wire_number(wire, &outcome->timed_out);
	wire_number(wire, &outcome->elapsed_us);
	wire_number(wire, &outcome->touched);
	wire_number(wire, &outcome->denials);
	wire_bytes(wire, &outcome->output);
	wire_files(wire, &outcome->files);
	wire_number(wire, &outcome->build_size);
	return wire_is_spent(wire) && outcome->status <= UINT8_MAX && outcome->denials <= DENIED_ALL;
}

static bool was_asked_for(const struct order *order, const char *name)
{
	AUTO_FREE char *path = collect_absolute(name);

	for (struct span rest = span_of(path + 1), part; span_next(&rest, '/', &part);)
		if (!part.len || span_is(part, ".") || span_is(part, ".."))
			return false;
	return streq(collect_name(&order->collect, path), name);
}

bool outcome_answers(const struct outcome *outcome, const struct order *order)
{
	AUTO_STRVEC names = {0};

	EACH(file, &outcome->files)
		strvec_push(&names, file->path);
	strvec_sort(&names);
	for (size_t i = 0; i < names.len; i++)
		if (!was_asked_for(order, names.items[i]) || (i && streq(names.items[i], names.items[i - 1])))
			return false;
	return outcome->touched <= order->watched.len && outcome->output.len <= order->output_limit + KIB;
}
