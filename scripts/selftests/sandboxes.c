// SPDX-License-Identifier: GPL-2.0
/*
 * A probe on one system call under seccomp, and beside x32 and vsyscall calls. Our own small test
 * kernels have none of the three, so this runs on kernels that have seccomp filters.
 */

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "calls.h"
#include "fixtures.h"

/* The filter's verdict on getppid() is the call's first argument. */
static int call_with_each_verdict(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_STMT(BPF_RET | BPF_A, 0),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };

	must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	return syscall(SYS_getppid, SECCOMP_RET_ALLOW) <= 0 ||
	       syscall(SYS_getppid, SECCOMP_RET_LOG) <= 0 ||
	       syscall(SYS_getppid, SECCOMP_RET_ERRNO | EDOM) != -1 || errno != EDOM ||
	       syscall(SYS_getppid, SECCOMP_RET_TRACE) > 0;
}

static int call_in_sandbox(void *unused)
{
	return call_with_each_verdict();
}

static int make_it_getuid(pid_t child, int status)
{
	if (status >> 16 == PTRACE_EVENT_SECCOMP)
		call_renumber(child, SYS_getuid);
	return PTRACE_CONT;
}

TEST(only_a_call_that_seccomp_lets_through_is_counted)
{
	EXPECT_EQ(2, calls_seen_alike(SYS_getppid, call_with_each_verdict, NULL));
	EXPECT_EQ(2, calls_seen_alike(SYS_getppid, call_with_each_verdict, make_it_getuid));
	EXPECT_EQ(1, calls_seen_alike(SYS_getuid, call_with_each_verdict, make_it_getuid));
}

/* The kernel skips sys_enter for two of the four calls, but not sys_exit. */
TEST(a_call_that_seccomp_denies_has_no_duration)
{
	ASSERT_EQ(0, probes("p=sysret:getppid if $duration != 1"));
	EXPECT_EQ(0, reap(spawn(call_in_sandbox, NULL)));
	EXPECT_EQ(2, stats("p").admitted);
	EXPECT_EQ(2, stats("p").missed);
	ASSERT_EQ(0, probes("-p"));
}

#ifdef __x86_64__
#define X32_GETPPID	(0x40000000 | SYS_getppid)
#define VSYSCALL_TIME	0xffffffffff600400

static int call_as_x32_too(void)
{
	return syscall(X32_GETPPID) != syscall(SYS_getppid);
}

static int call_by_vsyscall_too(void)
{
	return ((long (*)(long *))VSYSCALL_TIME)(NULL) < 0 || syscall(SYS_time, NULL) < 0;
}

/* A second probe on the call makes its hits take another way. */
static void expect_only_the_native_call(struct __test_metadata *_metadata, long nr,
					int (*work)(void))
{
	EXPECT_EQ(1, calls_seen_alike(nr, work, NULL));
	ASSERT_EQ(0, probes("second=syscall:%ld", nr));
	EXPECT_EQ(1, calls_seen_alike(nr, work, NULL));
	ASSERT_EQ(0, probes("-second"));
}

TEST(an_x32_call_is_not_the_native_call_whose_wrapper_it_shares)
{
	NEED(syscall(X32_GETPPID) > 0, "the kernel runs no x32 calls");
	expect_only_the_native_call(_metadata, SYS_getppid, call_as_x32_too);
}

TEST(a_vsyscall_is_not_the_system_call_whose_wrapper_it_uses)
{
	NEED(file_has("/proc/self/maps", "[vsyscall]"), "the kernel has no vsyscall page");
	expect_only_the_native_call(_metadata, SYS_time, call_by_vsyscall_too);
}
#endif

SELFTEST_MAIN(modules_load)
