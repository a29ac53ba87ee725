#include "sandbox/microvm/microvm.h"

int microvm_check(struct error *err)
{
	return error_set(err, ERROR_FATAL, "the microVM is not built yet; use --sandbox bwrap");
}

int microvm_boot(struct boot *out, const struct boot_plan *plan, struct error *err)
{
	(void)out;
	(void)plan;
	return microvm_check(err);
}
