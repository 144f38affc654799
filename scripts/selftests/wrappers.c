// SPDX-License-Identifier: GPL-2.0
/* A probe on one system call hooks its wrapper, and sees there what the tracepoint would see. */

#include <sys/user.h>

#include "calls.h"
#include "fixtures.h"

#define SLOWS		"slows every system call"
#define KPROBES_ENABLED	"/sys/kernel/debug/kprobes/enabled"

/* Neither architecture has a call of this number. */
#define UNIMPLEMENTED	400

FIXTURE(wrappers) { };
FIXTURE_SETUP(wrappers) { }

FIXTURE_TEARDOWN(wrappers)
{
	probes_reset();
}

static u64 hits_of_one_call(const char *probe, long nr)
{
	int fd = event_on_self(counting(probe, 0));
	u64 count;

	syscall(nr, -1L, -1L, -1L, -1L, -1L, -1L);
	count = event_count(fd);
	close(fd);
	return count;
}

static int nr_hooked_functions(void)
{
	return occurrences(read_file(TRACING "/enabled_functions"), "\n");
}

/* The kernel runs syscall_regfunc() to send every task's calls down its slow path. */
TEST_F(wrappers, a_named_call_leaves_the_other_calls_alone)
{
	ASSERT_EQ(0, probes("slowed=kprobe:syscall_regfunc"));
	ASSERT_EQ(0, probes("one=syscall:getppid\ntwo=syscall:umask mask=$arg1\n"));
	EXPECT_EQ(1, hits_of_one_call("one", SYS_getppid));
	EXPECT_EQ(1, hits_of_one_call("two", SYS_umask));
	EXPECT_EQ(0, stats("slowed").admitted);
	ASSERT_EQ(0, probes("syscall:*"));
	EXPECT_EQ(1, stats("slowed").admitted);
}

TEST_F(wrappers, a_wrapper_is_hooked_while_its_call_has_a_probe)
{
	int before = nr_hooked_functions();

	ASSERT_EQ(0, probes("a=syscall:getppid\nb=syscall:getppid\nc=syscall:umask\n"));
	EXPECT_EQ(before + 2, nr_hooked_functions());
	ASSERT_EQ(0, probes("-a\nd=syscall:getsid\n"));
	EXPECT_EQ(1, hits_of_one_call("b", SYS_getppid));
	EXPECT_EQ(1, hits_of_one_call("d", SYS_getsid));
	ASSERT_EQ(0, probes("-b"));
	EXPECT_FALSE(call_is_hooked("getppid"));
	EXPECT_EQ(1, hits_of_one_call("c", SYS_umask));

	EXPECT_EQ(-ENOENT, probes("syscall:getpgid\nkprobe:nonesuch\n"));
	EXPECT_EQ(before + 2, nr_hooked_functions());
	ASSERT_EQ(0, probes("-c\n-d\ne=syscall:getppid\n"));
	EXPECT_EQ(before + 1, nr_hooked_functions());
	EXPECT_EQ(1, hits_of_one_call("e", SYS_getppid));
	ASSERT_EQ(0, probes("-e"));
	EXPECT_EQ(before, nr_hooked_functions());
}

static int change_other_probes(void *unused)
{
	for (int i = 0; i < 4; i++) {
		must(probes("twin=syscall:getppid%s\nsyscall:umask\n", i % 2 ? " a=$arg1" : ""));
		must(probes("function:*_sys_getppid\n-twin\n"));
		must(probes("-syscall_umask\n-function_all_sys_getppid\n"));
	}
	return 0;
}

TEST_F(wrappers, no_hit_is_lost_while_other_probes_come_and_go)
{
	u64 calls = 0;
	pid_t changer;

	ASSERT_EQ(0, probes("kept=syscall:getppid"));
	for (changer = spawn(change_other_probes, NULL); !has_ended(changer); calls += 100)
		must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 100));
	EXPECT_EQ(calls, stats("kept").admitted);
}

/* These end or stop the caller whatever their arguments, or make a second one. */
static bool is_safe_to_call(long nr)
{
#ifdef __x86_64__
	/* 335 is uretprobe(), which sends a signal to any other caller. */
	if (nr == SYS_fork || nr == SYS_vfork || nr == SYS_pause || nr == 335)
		return false;
#endif
	return nr != SYS_exit && nr != SYS_exit_group && nr != SYS_rt_sigreturn &&
	       nr != SYS_vhangup;
}

TEST_F(wrappers, every_call_is_counted_once_by_its_own_probe)
{
	char lines[16 << 10], *end = lines;
	int nr, count = 424;

	/* A probe that its own write removes again is only parsed. */
	while (!probes("trial=syscall:%d\n-trial\n", count))
		count++;
	for (nr = 0; nr < count; nr++)
		end += sprintf(end, "p%d=syscall:%d\n", nr, nr);
	ASSERT_EQ(0, probes("%s", lines));
	for (nr = 0; nr < count; nr++) {
		if (!is_safe_to_call(nr))
			continue;
		/* The count is fetched by a read(). */
		EXPECT_EQ(1 + (nr == SYS_read), hits_of_one_call(text("p%d", nr), nr))
			TH_LOG("call %d", nr);
	}
}

static int call_with_arguments(void)
{
	for (long i = 0; i < 3; i++)
		syscall(SYS_getppid, i, 2L, 3L, -4L, 5L, 1L << 40);
	syscall(SYS_getuid);
	return 0;
}

TEST_F(wrappers, records_and_call_chains_are_those_of_the_tracepoint)
{
	EXPECT_EQ(3, calls_seen_alike(SYS_getppid, call_with_arguments, NULL));
}

static int call_unimplemented(void)
{
	syscall(UNIMPLEMENTED + 1);
	syscall(UNIMPLEMENTED + 512);
	return syscall(UNIMPLEMENTED, 1L) != -1;
}

TEST_F(wrappers, an_unimplemented_call_is_seen_as_the_tracepoint_sees_it)
{
	EXPECT_EQ(1, calls_seen_alike(UNIMPLEMENTED, call_unimplemented, NULL));
}

TEST_F(wrappers, nor_does_a_probe_on_an_unimplemented_call_slow_the_others)
{
	NEED(symbol_find("__x64_sys_ni_syscall") || symbol_find("__arm64_sys_ni_syscall"),
	     "this kernel's unimplemented calls have no wrapper");
	ASSERT_EQ(0, probes("slowed=kprobe:syscall_regfunc"));
	log_clear();
	ASSERT_EQ(0, probes("syscall:getp*\na=syscall:%d\nb=syscall:%d n=$arg1:s32 if n == -1\n",
			    UNIMPLEMENTED, UNIMPLEMENTED + 1));
	EXPECT_EQ(0, stats("slowed").admitted);
	EXPECT_EQ(0, occurrences(log_text(), SLOWS));
	EXPECT_EQ(1, hits_of_one_call("a", UNIMPLEMENTED));
	EXPECT_EQ(0, hits_of_one_call("a", UNIMPLEMENTED + 1));
	ASSERT_EQ(0, probes("-a"));
	EXPECT_EQ(1, hits_of_one_call("b", UNIMPLEMENTED + 1));
	EXPECT_EQ(2, stats("b").level[TASK]);
}

/* Where ftrace cannot trace the wrapper of unimplemented calls, a kprobe catches them. */
TEST_F(wrappers, an_unimplemented_call_counts_or_says_that_kprobes_are_off)
{
	bool says_so;
	u64 hits;

	ASSERT_EQ(0, probes("p=syscall:%d", UNIMPLEMENTED));
	must(write_file(KPROBES_ENABLED, "0"));
	hits = hits_of_one_call("p", UNIMPLEMENTED);
	says_so = file_has(PROBES, "# p is off: kprobes are disabled");
	must(write_file(KPROBES_ENABLED, "1"));
	EXPECT_EQ(!says_so, hits);
	EXPECT_EQ(1, hits_of_one_call("p", UNIMPLEMENTED));
}

/* The first argument of each call is the number that the tracer is to give it. */
static int ask_for_other_calls(void)
{
	return syscall(SYS_getuid, SYS_getppid) != syscall(SYS_getppid, 0L) ||
	       syscall(SYS_getppid, SYS_getuid) != 0 || syscall(SYS_getppid, -1L) != -1;
}

/* Older kernels have no PTRACE_GET_SYSCALL_INFO. On x86 the registers tell as much. */
static struct __ptrace_syscall_info syscall_info(pid_t child)
{
	struct __ptrace_syscall_info info = { };
#ifdef __x86_64__
	struct user_regs_struct regs;

	must(ptrace(PTRACE_GETREGS, child, NULL, &regs));
	info.op = -regs.rax == ENOSYS ? PTRACE_SYSCALL_INFO_ENTRY : PTRACE_SYSCALL_INFO_EXIT;
	info.entry.nr = regs.orig_rax;
	info.entry.args[0] = regs.rdi;
#else
	must(ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(info), &info));
#endif
	return info;
}

static int renumber_as_asked(pid_t child, int status)
{
	struct __ptrace_syscall_info info = syscall_info(child);
	long asked = info.entry.args[0];

	if (info.op == PTRACE_SYSCALL_INFO_ENTRY &&
	    ((info.entry.nr == SYS_getuid && asked == SYS_getppid) ||
	     (info.entry.nr == SYS_getppid && (asked == SYS_getuid || asked == -1))))
		call_renumber(child, asked);
	return PTRACE_SYSCALL;
}

/* One getuid() becomes a getppid(), and of three getppid() only one stays one. */
TEST_F(wrappers, a_call_is_counted_as_what_its_tracer_makes_of_it)
{
	EXPECT_EQ(2, calls_seen_alike(SYS_getppid, ask_for_other_calls, renumber_as_asked));
}

#ifdef __x86_64__
#define GETPID_32	20	/* which is writev() to a 64-bit program */
#define GETPPID_32	64
#define UNIMPLEMENTED_32	390

static int call_in_both_abis(void)
{
	return call_32_bit(GETPID_32) != syscall(SYS_getpid) || call_32_bit(GETPPID_32) <= 0;
}

/* Both ABIs reach getpid() through one wrapper, under different numbers. */
TEST_F(wrappers, a_32_bit_call_through_a_hooked_wrapper_counts_as_no_native_call)
{
	NEED(config_has("IA32_EMULATION"), "the kernel runs no 32-bit calls");
	ASSERT_EQ(0, probes("syscall:getpid\nsyscall:getppid\n"));
	EXPECT_EQ(1, calls_seen_alike(SYS_getpid, call_in_both_abis, NULL));
	EXPECT_EQ(0, calls_seen_alike(GETPID_32, call_in_both_abis, NULL));
	/* A call with two probes takes another way. */
	ASSERT_EQ(0, probes("syscall:%d", GETPPID_32));
	EXPECT_EQ(0, calls_seen_alike(GETPPID_32, call_in_both_abis, NULL));
}

/* One wrapper serves the unimplemented calls of both ABIs. */
TEST_F(wrappers, nor_does_one_that_is_unimplemented_in_both)
{
	NEED(config_has("IA32_EMULATION"), "the kernel runs no 32-bit calls");
	ASSERT_EQ(0, probes("p=syscall:%d", UNIMPLEMENTED_32));
	EXPECT_EQ(-ENOSYS, (int)call_32_bit(UNIMPLEMENTED_32));
	EXPECT_EQ(0, stats("p").admitted);
	EXPECT_EQ(1, hits_of_one_call("p", UNIMPLEMENTED_32));
}
#endif

TEST_F(wrappers, counts_whether_ftrace_is_switched_off_before_or_after)
{
	int err;

	ASSERT_EQ(0, probes("after=syscall:getppid"));
	err = write_file(FTRACE_ENABLED, "0");
	EXPECT_EQ(1, hits_of_one_call("after", SYS_getppid));
	/* The newest kernels let nobody switch ftrace off. */
	if (err == -EOPNOTSUPP)
		return;
	EXPECT_EQ(-EBUSY, err);

	ASSERT_EQ(0, probes("-after"));
	ASSERT_EQ(0, write_file(FTRACE_ENABLED, "0"));
	log_clear();
	err = probes("before=syscall:getppid");
	must(write_file(FTRACE_ENABLED, "1"));
	ASSERT_EQ(0, err);
	EXPECT_LOGGED("probe before " SLOWS);
	/* One call now has a probe in each of the two places. */
	ASSERT_EQ(0, probes("after=syscall:getppid"));
	EXPECT_TRUE(call_is_hooked("getppid"));
	EXPECT_EQ(1, hits_of_one_call("before", SYS_getppid));
	EXPECT_EQ(1, hits_of_one_call("after", SYS_getppid));
}

SELFTEST_MAIN(modules_load)
