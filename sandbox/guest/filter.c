#include "sandbox/guest/filter.h"

#include "util/processor.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define FAIL(code) (SECCOMP_RET_ERRNO | (code))
#define WHEN(test, value, action) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), RETURN(action)
#define UNLESS(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), RETURN(action)
#define ABSENT(call) WHEN(BPF_JEQ, SYS_##call, FAIL(ENOSYS))
#define FAMILY(name) WHEN(BPF_JEQ, name, SECCOMP_RET_ALLOW)

int filter_install(struct error *err)
{
	struct sock_filter rules[] = {
		LOAD(arch),
		UNLESS(PROCESSOR_AUDIT_ARCH, FAIL(ENOSYS)),
		LOAD(nr),
		WHEN(BPF_JGE, PROCESSOR_FIRST_FOREIGN_CALL, FAIL(ENOSYS)),
		ABSENT(add_key),
		ABSENT(keyctl),
		ABSENT(request_key),
		ABSENT(bpf),
		ABSENT(perf_event_open),
		ABSENT(userfaultfd),
		ABSENT(io_uring_setup),
		ABSENT(syslog),
		/* Process 1, the supervisor, has the command's id, but its limits are off bounds. */
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prlimit64, 0, 4),
		LOAD(args[0]),
		WHEN(BPF_JEQ, 1, FAIL(EPERM)),
		RETURN(SECCOMP_RET_ALLOW),
		UNLESS(SYS_socket, SECCOMP_RET_ALLOW),
		LOAD(args[0]),
		FAMILY(AF_UNIX),
		FAMILY(AF_INET),
		FAMILY(AF_INET6),
		FAMILY(AF_NETLINK),
		RETURN(FAIL(EAFNOSUPPORT)),
	};
	struct sock_fprog program = {COUNT(rules), rules};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) < 0)
		return error_errno(err, ERROR_FATAL, "cannot filter system calls");
	return 0;
}
