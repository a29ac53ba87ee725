#include "sandbox/guest/usage.h"

#include "util/file.h"

static struct buf read_proc(const char *folder, const char *name)
{
	AUTO_FREE char *path = xformat("/proc/%s/%s", folder, name);
	struct buf text = {0};

	file_read(&text, path, MIB, &(struct error){0});
	return text;
}

static size_t field(const struct buf *text, const char *label)
{
	const char *found = strstr(buf_text(text), label);

	return found ? strtoul(found + strlen(label), NULL, 10) : 0;
}

static void list_processes(struct strvec *out)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, "/proc");
	EACH(name, &names)
		if (isdigit((unsigned char)**name) && !streq(*name, "1"))
			strvec_push(out, *name);
}

/* Slow, but it counts once the pages that forked processes share. */
static size_t exact_memory(const struct strvec *processes)
{
	size_t kib = 0;

	EACH(process, processes) {
		AUTO_BUF maps = read_proc(*process, "smaps_rollup");

		kib += field(&maps, "\nPss_Anon:") + field(&maps, "\nPss_Shmem:") +
		       field(&maps, "\nSwapPss:");
	}
	return kib * KIB;
}

char *usage_over_limit(const struct sandbox_limits *limits)
{
	AUTO_STRVEC processes = {0};
	size_t kib = 0;

	list_processes(&processes);
	size_t threads = processes.len;

	for (size_t i = 0; i < processes.len && threads <= limits->processes; i++) {
		AUTO_BUF status = read_proc(processes.items[i], "status");

		threads += MAX(field(&status, "\nThreads:"), 1) - 1;
		kib += field(&status, "\nRssAnon:") + field(&status, "\nRssShmem:") +
		       field(&status, "\nVmSwap:");
	}
	if (threads > limits->processes)
		return xformat("it started more than %zu processes and threads", limits->processes);
	if (kib * KIB > limits->memory && exact_memory(&processes) > limits->memory)
		return xformat("it used more than %zu MiB of memory", limits->memory / MIB);
	return NULL;
}

size_t usage_memory_kills(void)
{
	AUTO_BUF counters = read_proc(".", "vmstat");

	return field(&counters, "\noom_kill ");
}
