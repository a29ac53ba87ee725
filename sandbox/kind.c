#include "sandbox/kind.h"

#include "sandbox/bwrap/bwrap.h"
#include "sandbox/container/container.h"
#include "sandbox/microvm/microvm.h"
#include "sandbox/microvm/proven.h"

static const struct sandbox_type types[SANDBOX_KINDS] = {
	[SANDBOX_MICROVM] = {"microvm", "disk layer", microvm_check, microvm_boot,
			     .proven_file = microvm_proven_file, .may_be_emulated = true},
	[SANDBOX_BWRAP] = {"bwrap", "folder layer", bwrap_check, bwrap_boot},
	[SANDBOX_PODMAN] = {"podman", "packed layer", podman_check, container_boot, &podman_engine},
	[SANDBOX_DOCKER] = {"docker", "packed layer", docker_check, container_boot, &docker_engine},
};

const struct sandbox_type *sandbox_type_of(enum sandbox_kind kind)
{
	return &types[kind];
}

const char *sandbox_kind_name(enum sandbox_kind kind)
{
	return types[kind].name;
}

bool sandbox_may_be_emulated(const char *name)
{
	for (size_t i = 0; i < COUNT(types); i++)
		if (streq(types[i].name, name))
			return types[i].may_be_emulated;
	return false;
}

int sandbox_check(enum sandbox_kind kind, struct error *err)
{
	return types[kind].check(err);
}

int sandbox_check_image(enum sandbox_kind kind, bool has_image, struct error *err)
{
	if (has_image || !types[kind].engine)
		return 0;
	return error_set(err, ERROR_INPUT,
			 "a container sees none of this machine's programs, so --sandbox %s needs an image; "
			 "name one with --image (assay.image)",
			 types[kind].name);
}
