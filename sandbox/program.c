#include "sandbox/program.h"

#include "util/embed.h"

EMBED(executable, BUILD_FOLDER "/guest/init")

struct span guest_program(void)
{
	return executable();
}
