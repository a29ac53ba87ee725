#include "sandbox/stall.h"

#define IDLE_SECONDS 5
#define WORK_SECONDS 0.1 /* of processor time: the timers of an idle guest use less in IDLE_SECONDS */
#define BUSY_SECONDS 20	 /* of processor time: an emulated boot needs about 2 */

bool stall_observe(struct stall *stall, double now, double used)
{
	if (stall->patience <= 0 || used < 0)
		return false;
	if (stall->since <= 0 || used - stall->used >= WORK_SECONDS) {
		stall->since = now;
		stall->used = used;
	}
	return now - stall->since > IDLE_SECONDS * stall->patience || used > BUSY_SECONDS * stall->patience;
}
