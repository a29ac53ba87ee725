#include "sandbox/boot.h"

#include "sandbox/container/courier.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/parallel.h"

#include <sys/resource.h>
#include <sys/socket.h>

size_t host_memory(void)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
	AUTO_BUF text = {0};

	if (file_read(&text, "/sys/fs/cgroup/memory.max", KIB, &(struct error){0}) < 0)
		return memory;
	size_t limit = strtoul(buf_text(&text), NULL, 10);

	return limit ? MIN(limit, memory) : memory;
}

static int hand_socket(struct launch *launch)
{
	int ends[2] = {-1, -1};

	socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
	launch_hand(launch, ends[1]);
	return ends[0];
}

/* A workspace lives in memory too, and one job's two limits must fit in what there is. */
static struct sandbox_limits choose_limits(const struct boot_plan *plan, size_t memory)
{
	struct sandbox_limits given = plan->options->limits;

	return (struct sandbox_limits){
		.memory = given.memory ? given.memory : memory / 2,
		.disk = given.disk ? given.disk : memory * 2 / 5,
		.processes = given.processes ? given.processes : 1024 + 128 * processor_count(),
	};
}

struct boot boot_prepare(const struct boot_plan *plan, size_t memory)
{
	/* Two even on one processor, so that a long suite does not hold up everything else. */
	struct boot boot = {.memory = memory, .slots = MAX(processor_count(), 2), .slowness = 1};

	boot.channel = hand_socket(&boot.launch);
	boot.relay = hand_socket(&boot.launch);
	boot.config = (struct config){.priority = (size_t)(getpriority(PRIO_PROCESS, 0) + NZERO),
				      .layer_use = plan->layer_use,
				      .layer_count = plan->layers.len,
				      .limits = choose_limits(plan, memory)};
	strvec_push_all(&boot.config.below_tmp, strvec_strings(&plan->view.below_tmp));
	EACH(item, &plan->view)
		if (starts_with(item->path, GUEST_VIEW "/"))
			strvec_push(&boot.config.whole, item->path + strlen(GUEST_VIEW));
	buf_printf(&boot.config.seed, "%s%s", digest_random().hex, digest_random().hex);
	return boot;
}

void boot_release(struct boot *boot)
{
	/* All zero, as TAKE leaves it, holds no descriptors. */
	if (!boot->slots)
		return;
	link_release(&boot->link);
	cache_discard(&boot->spill);
	launch_release(&boot->launch);
	close_indirect(&boot->channel);
	close_indirect(&boot->relay);
	courier_release(&boot->courier);
	config_release(&boot->config);
	*boot = (struct boot){0};
}

int boot_launch(struct boot *boot, struct error *err)
{
	int channel = boot->channel;

	boot->channel = -1;
	return link_open(&boot->link, &boot->launch, channel, err);
}

int boot_configure(struct boot *boot, const struct boot_plan *plan, double seconds, struct error *err)
{
	AUTO_BUF request = {0};
	AUTO_BUF reply = {0};

	wire_config(&(struct wire){.out = &request}, &boot->config);
	struct link_request call = {
		.type = FRAME_CONFIGURE,
		.payload = buf_span(&request),
		.seconds = seconds,
		.halt = plan->options->halt,
		.patience = boot->patience,
	};

	return link_call(boot->link, &call, &reply, err);
}

int boot_finish(struct boot *boot, const struct boot_plan *plan, double seconds, struct error *err)
{
	return boot_launch(boot, err) < 0 ? -1 : boot_configure(boot, plan, seconds, err);
}
