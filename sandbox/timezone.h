/* sandbox/timezone.h: the host's time zone, which commands share. */
#pragma once

#include "util/hash.h"

/* The real path of the file that a guest gets as /etc/localtime, or NULL. The caller frees it. */
char *timezone_file(void);

/* The value that commands get for TZ, or NULL. */
const char *timezone_variable(void);

/* Changes when the time zone does. */
struct digest timezone_key(void);
